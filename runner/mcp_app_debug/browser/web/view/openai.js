// `window.openai`, for the hosts that offer it. Its calls travel over the same bridge, under ids of their own.

function offerOpenai(globals) {
  const waiting = new Map();
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      const id = `window.openai:${waiting.size}`;
      waiting.set(id, { resolve, reject });
      send({ id, method, params });
    });
  const update = (changes) => {
    Object.assign(api, changes);
    dispatchEvent(new CustomEvent("openai:set_globals", { detail: { globals: changes } }));
  };
  const api = {
    ...globals,
    widgetState: JSON.parse(globals.widgetState),
    callTool: (name, args) => request("tools/call", { name, arguments: args ?? {} }),
    sendFollowUpMessage: ({ prompt }) => request("ui/message", { role: "user", content: [{ type: "text", text: prompt }] }),
    openExternal: ({ href }) => void request("ui/open-link", { url: href }),
    async requestDisplayMode({ mode }) {
      const granted = await request("ui/request-display-mode", { mode });
      update({ displayMode: granted.mode });
      return granted;
    },
    setWidgetState: async (widgetState) => {
      emit("widget-state", { json: JSON.stringify(widgetState ?? null) });
      update({ widgetState });
    },
    notifyIntrinsicHeight: (height) => send({ method: "ui/notifications/size-changed", params: { height } }),
  };
  addEventListener("message", (event) => {
    const { id, result, error } = (event.source === parent && dataOf(event)) || {};
    if (!waiting.has(id)) return;
    event.stopImmediatePropagation();
    if (error) waiting.get(id).reject(new Error(error.message));
    else waiting.get(id).resolve(result);
  });
  let used = false;
  window.openai = new Proxy(api, {
    get(target, key) {
      if (!used && /^(tool|callTool)/.test(String(key))) {
        used = true;
        emit("openai");
      }
      return target[key];
    },
  });
}
