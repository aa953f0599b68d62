import { McpServer } from "skybridge/server";
import { z } from "zod";

const server = new McpServer({ name: "packing", version: "1.0.0" }, {}).registerTool(
  {
    name: "packing-list",
    description: "Shows what to pack for a trip.",
    inputSchema: { place: z.string() },
    annotations: { readOnlyHint: true },
    view: { component: "packing-list" },
  },
  async ({ place }) => ({
    content: `A packing list for ${place}.`,
    structuredContent: { place, items: ["Passport", "Raincoat", "Charger"] },
  }),
);

await server.run();
