// Lets a planted fragment add a feature to a real app, beside the app's own SDK.
const feature = (() => {
  const loaded = new Promise((resolve) => addEventListener("load", resolve));
  const listen = (handle) => addEventListener("message", ({ data }) => loaded.then(() => handle(data)));
  const on = (method, handle) => listen((data) => data.method === method && handle(data.params));
  const strings = (value) =>
    typeof value === "string" ? [value] : Object.entries(value ?? {}).flatMap(([key, it]) => (key === "id" ? [] : strings(it)));
  let sent = 0;
  // The SDK would complain of an answer to a request that is not its own.
  addEventListener("message", (event) => {
    if (String(event.data?.id).startsWith("feature-")) event.stopImmediatePropagation();
  });
  return {
    /** Puts a row above the app, and gives it. */
    row(html = "") {
      const row = document.createElement("div");
      row.style.cssText = "position: relative; min-height: 24px; padding: 4px 12px";
      row.innerHTML = html;
      loaded.then(() => document.body.prepend(row));
      return row;
    },
    request: (method, params) => parent.postMessage({ jsonrpc: "2.0", id: `feature-${++sent}`, method, params }, "*"),
    onConnect: (handle) => listen((data) => data.result?.hostContext && handle(data.result.hostContext)),
    onContextChange: (handle) => on("ui/notifications/host-context-changed", handle),
    onResult: (handle) => on("ui/notifications/tool-result", handle),
    /** The first string in a result's data that begins as a name does. */
    titleOf: (result) => strings(result.structuredContent).find((it) => /^[A-Z]/.test(it)) ?? result.content?.[0]?.text ?? "",
  };
})();
