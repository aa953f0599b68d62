on: push
jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      MCP_APP_DEBUG_NO_VIDEO: "1"
      MCP_APP_DEBUG_EXPLORE: "0"
      MCP_APP_DEBUG_SKIP: conditions
    steps:
      - run: printf %s "$PATH" > "$RESULTS/path-before"

      - id: passing
        uses: org/mcp-app-debug-action@v1
        with:
          url: ${{ env.PASSING_URL }}

      - id: stdio
        uses: org/mcp-app-debug-action@v1
        with:
          command: ${{ env.STDIO_COMMAND }}
          profiles: spec
          report-dir: stdio-report
          upload: false
          args: --no-interact

      - id: failing
        uses: org/mcp-app-debug-action@v1
        with:
          url: ${{ env.FAILING_URL }}
          headers: |
            Authorization: Bearer token-of-the-failing-server
            X-Team: views and tools
          profiles: spec
          report-dir: .failing-report
          artifact-name: failing
          retention-days: 3

      - if: always()
        run: |
          printf %s "$PATH" > "$RESULTS/path-after"
          printf %s "$STEPS" > "$RESULTS/steps.json"
          echo "A later step prints token-of-the-failing-server"
        env:
          STEPS: ${{ toJSON(steps) }}
