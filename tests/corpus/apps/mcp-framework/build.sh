PATH=$PWD/node_modules/.bin:$PATH
mcp create starter --no-install --no-example
cd starter
mcp add app dashboard
npm run build
# The built app looks for its view here, and the server would not start without it.
cp -r src/app-views .
