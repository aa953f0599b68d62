// The view's side of the bridge, small enough for a fixture to replace any part of it.
const bridge = (() => {
  const pending = new Map();
  let nextId = 0;
  const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

  const self = {
    context: {},
    capabilities: {},
    input: {},
    // By the last segment of the host's method. A fixture overwrites what it needs.
    on: {
      "tool-input": (params) => { self.input = params.arguments ?? {}; },
      "tool-result": (result) => show(textOf(result) ?? "No forecast."),
      "tool-cancelled": () => show("Cancelled."),
      "host-context-changed": (changed) => { Object.assign(self.context, changed); },
      "resource-teardown": () => {},
      ping: () => {},
    },
    notify: (method, params = {}) => post({ method, params }),
    request: (method, params = {}) => new Promise((resolve, reject) => {
      pending.set(nextId, { resolve, reject });
      post({ id: nextId++, method, params });
    }),
    async initialize(changes = {}) {
      const reply = await self.request("ui/initialize", {
        appInfo: { name: "fixture", version: "1.0.0" },
        appCapabilities: {},
        protocolVersion: "2026-01-26",
        ...changes,
      });
      self.context = reply.hostContext ?? {};
      self.capabilities = reply.hostCapabilities;
      return reply;
    },
    async connect({ autoSize = true } = {}) {
      await self.initialize();
      self.notify("ui/notifications/initialized");
      if (autoSize) self.reportSizes();
    },
    reportSize: (height) => self.notify("ui/notifications/size-changed", { width: innerWidth, height }),
    reportSizes() {
      let reported;
      new ResizeObserver(() => {
        const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
        if (height !== reported) self.reportSize((reported = height));
      }).observe(document.documentElement);
    },
    // Calls a tool and shows what came of it, a refusal included.
    callAndShow: (name, args = self.input) => self.request("tools/call", { name, arguments: args }).then(
      (result) => show(textOf(result) ?? "Done."),
      (error) => show(`The call failed: ${error.message}`),
    ),
  };

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    if (!data.method) {
      const waiting = pending.get(data.id);
      pending.delete(data.id);
      if (data.error) waiting?.reject(Object.assign(new Error(data.error.message), { code: data.error.code }));
      else waiting?.resolve(data.result);
      return;
    }
    const handler = self.on[data.method.split("/").pop()];
    handler?.(data.params);
    if (data.id === undefined) return;
    post(handler ? { id: data.id, result: {} } : { id: data.id, error: { code: -32601, message: "Method not found" } });
  });
  return self;
})();

function $(id) { return document.getElementById(id); }
function show(text) { $("out").textContent = text; }
function textOf(result) { return result.content?.find((block) => block.type === "text")?.text; }
