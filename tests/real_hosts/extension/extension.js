// Calls an MCP tool from a chat request, so that VS Code mounts its view. No model is asked anything.
// It takes `{tool, input}` or `{command}` by POST on DRIVER_PORT, and answers with VS Code's version when done.
const http = require("node:http");
const { json } = require("node:stream/consumers");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

const run = vscode.commands.executeCommand;
const NO_MODEL = {
  id: "none", name: "No model", family: "none", version: "1", maxInputTokens: 1e5, maxOutputTokens: 1e3,
  isDefault: true, isUserSelectable: true, capabilities: { toolCalling: true },
};
let onChatRequest;

/** VS Code lists a tool as mcp_SERVER_TOOL. */
async function listedName(tool) {
  for (let tries = 0; tries < 120; tries++) {
    const found = vscode.lm.tools.find(({ name }) => name.replace(/^mcp_[^_]+_/, "") === tool);
    if (found) return found.name;
    await run("workbench.mcp.startServer", "*", { waitForLiveTools: true, autoTrustChanges: true });
    await sleep(500);
  }
  throw new Error(`VS Code does not list ${tool}, only ${vscode.lm.tools.map(({ name }) => name)}`);
}

async function callInChat({ tool, input }) {
  const name = await listedName(tool);
  await run("setContext", "vscode.chat.tools.global.autoApprove.testMode", true);
  await vscode.lm.selectChatModels({ vendor: "copilot" });
  await new Promise((resolve, reject) => {
    onChatRequest = ({ toolInvocationToken }, token) =>
      vscode.lm.invokeTool(name, { input, toolInvocationToken }, token).then(() => resolve(), reject);
    run("workbench.action.chat.open", { query: `run ${tool}`, mode: "agent" }).then(undefined, reject);
  });
}

exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider("copilot", {
    provideLanguageModelChatInformation: () => [NO_MODEL],
    provideLanguageModelChatResponse: async () => {},
    provideTokenCount: async () => 1,
  });
  vscode.chat.createChatParticipant("gate.driver", (request, _context, _stream, token) => onChatRequest(request, token));
  const server = http.createServer((request, response) =>
    json(request).then((job) => (job.command ? run(job.command) : callInChat(job))).then(
      () => response.end(vscode.version),
      (error) => response.writeHead(500).end(String(error.stack)),
    ),
  );
  server.listen(Number(process.env.DRIVER_PORT), "127.0.0.1");
};
