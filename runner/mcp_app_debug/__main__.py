from mcp_app_debug.cli.main import main

main()
