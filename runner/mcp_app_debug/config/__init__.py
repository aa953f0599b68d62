"""From flags, environment and mcp-app-debug.toml to one Settings."""
