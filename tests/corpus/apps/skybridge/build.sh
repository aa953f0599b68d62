# The plugin finds views with fs.globSync, which Node.js 20 lacks. Vite brings an equal.
scan=node_modules/skybridge/dist/web/plugin/scan-views.js
sed -i -e '1s/globSync, //' -e '1a import { globSync } from "tinyglobby";' \
  -e 's/globSync(\(\w*\))/globSync(\1, { absolute: true })/' $scan
node_modules/.bin/vite build
cp src/server.js dist/
