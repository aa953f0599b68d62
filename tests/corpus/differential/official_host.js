// A host made of the official AppBridge and client. It accepts all that a host may, or in strict mode nothing.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.mount = async ({ tool, args, strict }) => {
  const identity = { name: "official", version: "1.0.0" };
  const client = new Client(identity);
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));
  const { tools } = await client.listTools();
  const { contents } = await client.readResource({ uri: tools.find(({ name }) => name === tool)._meta.ui.resourceUri });
  const result = await client.callTool({ name: tool, arguments: args });

  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts allow-same-origin";
  document.body.append(frame);
  const capabilities = strict ? {} : { viewState: { maxBytes: 65536 } };
  const bridge = new AppBridge(strict ? null : client, identity, capabilities, { hostContext: { viewState: null } });
  if (!strict) {
    const accept = async () => ({});
    bridge.onopenlink = bridge.onmessage = bridge.ondownloadfile = accept;
    bridge.onupdatemodelcontext = bridge.onsetviewstate = accept;
    bridge.onrequestdisplaymode = async ({ mode }) => ({ mode });
  }
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: args });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = contents[0].text;
};
