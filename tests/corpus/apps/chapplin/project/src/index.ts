import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { register } from "chapplin:register";

const server = new McpServer({ name: "charts", version: "1.0.0" });
register(server);
await server.connect(new StdioServerTransport());
