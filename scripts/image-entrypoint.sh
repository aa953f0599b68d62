#!/bin/sh
# Sends the reports to a mounted folder, if there is one, and runs the command.
set -eu

if mountpoint -q /reports; then
    export MCP_APP_DEBUG_DEFAULT_REPORT_DIR="${MCP_APP_DEBUG_DEFAULT_REPORT_DIR:-/reports}"
    if [ ! -w /reports ]; then
        echo "Uid $(id -u) cannot write to the folder mounted at /reports." \
            "Create the folder before the run, and pass --user \"\$(id -u):\$(id -g)\" to docker run." >&2
    fi
elif mountpoint -q /work && [ -w /work ]; then
    export MCP_APP_DEBUG_DEFAULT_REPORT_DIR="${MCP_APP_DEBUG_DEFAULT_REPORT_DIR:-/work/mcp-app-debug-report}"
fi

exec mcp-app-debug "$@"
