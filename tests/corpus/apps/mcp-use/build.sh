# The quick start in the package's own README: its server, then its view.
block() { awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' node_modules/mcp-use/README.md; }
mkdir -p views/weather-card
block typescript > index.ts
block tsx > views/weather-card/view.tsx
MCP_USE_ANONYMIZED_TELEMETRY=false node_modules/.bin/mcp-use build
