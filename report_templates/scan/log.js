// The protocol log: draws one mount's entries at a time, filtered.
"use strict";

if (document.getElementById("log")) {
  const PAGE = 300;
  const { logs, texts } = JSON.parse(document.getElementById("log-data").textContent);
  const [mount, sender, search, trouble, list, count, more] = ["mount", "sender", "search", "trouble", "rows", "count", "more"].map(
    (name) => document.getElementById(`log-${name}`),
  );
  let limit = PAGE;

  const unpack = ([ms, ...numbers]) => {
    const [direction, kind, level, label, payload] = numbers.map((number) => texts[number]);
    return { ms, direction, kind, level, label, payload };
  };

  const matches = (entry) => {
    const text = `${entry.direction} ${entry.kind} ${entry.label} ${entry.payload}`.toLowerCase();
    return (
      entry.direction.startsWith(sender.value) &&
      !(trouble.checked && entry.level === "info") &&
      search.value.toLowerCase().split(/\s+/).every((word) => text.includes(word))
    );
  };

  const element = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });

  const indented = (payload) => {
    try {
      return JSON.stringify(JSON.parse(payload), null, 2);
    } catch {
      return payload;
    }
  };

  const draw = (entry) => {
    const row = element("details", `log-row ${{ error: "fail", warn: "warn" }[entry.level] ?? ""}`);
    const line = element("summary", "");
    const direction = element("span", "direction", entry.direction.replace(">", " → "));
    direction.dataset.from = entry.direction.split(">")[0];
    line.append(
      element("span", "time", `${entry.ms.toLocaleString("en")} ms`),
      direction,
      element("span", "label", entry.label),
      element("span", "payload", entry.payload.slice(0, 200)),
    );
    row.append(line);
    const unfold = () => row.append(element("pre", "", `${entry.kind}: ${entry.label}\n${indented(entry.payload)}`));
    row.addEventListener("toggle", unfold, { once: true });
    return row;
  };

  const refresh = () => {
    const log = logs[mount.value];
    const entries = log.rows.map(unpack);
    for (const option of sender.options) {
      option.hidden = !option.selected && !entries.some((entry) => entry.direction.startsWith(option.value));
    }
    const found = entries.filter(matches);
    list.replaceChildren(...found.slice(0, limit).map(draw));
    more.hidden = found.length <= limit;
    count.textContent = [
      `${Math.min(found.length, limit)} of ${log.rows.length} entries shown.`,
      log.cut ? `${log.cut} more are in report.json.` : "",
      log.dropped ? `${log.dropped} more were past the limit and not kept.` : "",
    ].join(" ").trim();
  };

  const restart = () => {
    limit = PAGE;
    refresh();
    list.scrollTop = 0;
  };

  for (const control of [mount, sender, search, trouble]) control.addEventListener("input", restart);
  more.addEventListener("click", () => {
    limit += PAGE;
    refresh();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-log]");
    if (!link) return;
    event.preventDefault();
    closerLook.close();
    mount.value = link.dataset.log;
    sender.value = search.value = "";
    trouble.checked = false;
    restart();
    mount.focus({ preventScroll: true });
    reveal("#log");
  });
  restart();
}
