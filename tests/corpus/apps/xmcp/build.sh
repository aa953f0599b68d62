export XMCP_TELEMETRY_DISABLED=true
node_modules/.bin/xmcp create widget starter
node_modules/.bin/xmcp build
