# The plugin finds tools with fs.glob, which Node.js 20 lacks. Vite brings an equal.
sed -i 's/^import { glob, /import { globSync as glob } from "tinyglobby"; import { /' node_modules/chapplin/dist/type-generation-*.js
mkdir tools
awk '$0 == "```tsx" { on = 1; next } on && /^```/ { exit } on' node_modules/chapplin/README.md > tools/chart.tsx
node_modules/.bin/vite build
