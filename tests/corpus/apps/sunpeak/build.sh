cp -R node_modules/sunpeak/template/src node_modules/sunpeak/template/tsconfig.json .
node_modules/.bin/sunpeak build
