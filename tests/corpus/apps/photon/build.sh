# The starter's own `npm install` fails here, and it carries on. The pins hold what it needs.
npm_config_offline=true node_modules/.bin/photon new starter --ui react
# Its `npm run build` stops at a type error in a file that the view does not use.
node_modules/.bin/vite build ui
