// The sandbox proxy: writes the view into an inner frame, relays its messages and tells when it has settled.
// The view shares this origin, so all that the host trusts travels over ports that only closures hold.

const QUIET_PULSES = 3;
const MOST_RESTLESS_PULSES = 40;
const LONGEST_PULSE_MS = 300;
const LONGEST_RESIZE_MS = 3000;
const TICK_MS = 50;
const HEARTBEAT_MS = 500;
const ANSWER_MS = 5000;
const SAME_REQUESTS = 2;
const SIMILAR_REQUESTS = 25;

const timerMark = crypto.getRandomValues(new Uint32Array(2)).join();
const nonce = document.currentScript.nonce;
const { port1: host, port2: hostEnd } = new MessageChannel();
const inner = document.createElement("iframe");
const now = performance.now.bind(performance);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const [rootStyle, innerStyle] = [document.documentElement.style, inner.style];
const announce = console.debug.bind(console);

let view;
let writtenAt;
let observer;
let viewWindow;
let gone = false;
let traffic = 0;
let size = null;
const handshake = { asked: false, answered: false, ready: false, openai: false, lagMs: 0, blockedMs: 0, changed: () => {} };
const runningTimers = []; // For each, whether it began after ui/initialize.
const unanswered = new Map();
const timesAsked = new Map();
const questions = new Map();
let lastQuestion = 0;

const emit = (type, fields) => host.postMessage({ event: { type, at: now() - writtenAt, ...fields } });

function fromView(data) {
  if (gone) return;
  if (isTorrent()) return endFlood();
  if (Array.isArray(data)) return;
  let message = data;
  let framing = data?.jsonrpc === "2.0" ? "ok" : "unversioned";
  if (typeof data === "string" && data.startsWith("{") && data.includes('"jsonrpc"')) {
    try {
      message = JSON.parse(data);
      framing = "string";
    } catch {
      return;
    }
  }
  const method = typeof message?.method === "string" ? message.method.slice(0, 200) : null;
  const unrelated = framing === "unversioned" && !/^(ui|tools|resources)\//.test(method);
  if (unrelated || !withinAllowance(method ?? "response")) return;
  const { json, excess } = serialised(message);
  if (excess) return emit("oversized", { method, excess });
  if (!withinBytes(method ?? "response", json.length)) return;
  emit("message", { json, framing, timed: runningTimers.includes(true) });
  if (framing === "ok" && method) follow(method, message);
}

function follow(method, { id, params }) {
  if (method === "ui/notifications/size-changed" && Number.isFinite(params?.height)) {
    size = null;
    traffic++;
    host.postMessage({ height: params.height });
  } else if (method === "ui/notifications/initialized") {
    if (!handshake.ready) ask("connected");
    handshake.ready = true;
    release();
  } else if (typeof id === "string" || Number.isFinite(id)) {
    handshake.asked ||= method === "ui/initialize";
    // A view that polls always has a request open.
    const similar = `${method} ${JSON.stringify(params?.name)?.slice(0, 200)}`;
    const same = `${similar} ${JSON.stringify(params?.arguments ?? params?.uri)?.slice(0, 500)}`;
    for (const key of [similar, same]) timesAsked.set(key, (timesAsked.get(key) ?? 0) + 1);
    const holds = timesAsked.get(same) <= SAME_REQUESTS && timesAsked.get(similar) <= SIMILAR_REQUESTS;
    if (holds) traffic++;
    unanswered.set(id, { method, holds });
  }
}

function toView(message) {
  try {
    viewWindow.postMessage(message, "*");
  } catch {} // The view replaced its own `postMessage`, and so gets nothing, as under any host.
  const request = message.method ? null : unanswered.get(message.id);
  if (message.method || request?.holds) traffic++;
  if (request) unanswered.delete(message.id);
  if (request?.method === "ui/initialize") {
    handshake.answered = true;
    emit("answered");
    release();
  }
}

// The data waits here, not in Python, so that "at once" means the same on a busy machine.
function release() {
  const replied = handshake.answered || !handshake.asked;
  const due = (handshake.ready && replied) || (view.eager && handshake.answered);
  if (due && view.queue) {
    announce(view.releaseMark);
    for (const message of view.queue) toView(message);
    view.queue = null;
    emit("released");
  }
  handshake.changed();
}

function ask(op, args) {
  return new Promise((resolve) => {
    if (gone) return resolve(null);
    questions.set(++lastQuestion, { resolve, due: now() + ANSWER_MS + (args?.waitMs ?? 0) });
    observer.postMessage({ id: lastQuestion, op, args });
  });
}

function fromObserver({ data: { id, value, event } }) {
  if (!event) {
    questions.get(id)?.resolve(value);
    return questions.delete(id);
  }
  if (event.type === "left") return lose();
  if (event.type === "openai") return void (handshake.openai = event.alone ? "alone" : handshake.openai || "used");
  if (event.type === "blocked") return void (handshake.blockedMs += Number(event.ms) || 0);
  if (event.type === "console-dropped") return void (dropped.console = event.count);
  // The observer runs on the view's built-ins, so what it says is made text again here.
  const fields = Object.entries(event).map(([name, text]) => [name, typeof text === "string" ? text : ""]);
  emit(event.type, Object.fromEntries(fields));
}

// It goes through the observer, since a view of another origin may freeze while this page runs on.
async function keepHeartbeat() {
  for (;;) {
    await pause(HEARTBEAT_MS);
    await ask("alive");
    if ([...questions.values()].every(({ due }) => due > now())) emit("pulse", { dropped });
  }
}

function lose() {
  if (gone) return;
  gone = true;
  emit("left");
  for (const { resolve } of questions.values()) resolve(null);
  questions.clear();
  handshake.changed();
}

// Python's verdict would have to queue behind the view's messages, so the view is ended here.
function endFlood() {
  emit("flooded");
  lose();
  inner.remove();
}

function applyTheme({ theme }) {
  rootStyle.colorScheme = theme;
}

function writeSameOrigin(observerEnd) {
  document.body.append(inner);
  const { contentWindow: target, contentDocument: page } = inner;
  viewWindow = target;
  page.head.append(Object.assign(page.createElement("script"), { nonce, textContent: view.observer }));
  const observe = target.__observe;
  delete target.__observe;
  page.open();
  observe(observerEnd, view.options);
  page.write(view.html);
  page.close();
}

// Without allow-same-origin the inner document is out of reach, so the observer travels in its HTML.
function writeOpaque() {
  const start = `{const c=new MessageChannel;__observe(c.port1,${JSON.stringify(view.options)});delete window.__observe;
    parent.postMessage("observer","*",[c.port2]);document.currentScript.remove()}`;
  const source = `${view.observer}\n${start}`.replace(/<(?=!--|\/?script)/gi, "\\x3c");
  const doctype = /^\s*<!doctype[^>]*>/i.exec(view.html)?.[0] ?? "";
  inner.srcdoc = `${doctype}<script nonce="${nonce}">${source}<\/script>${view.html.slice(doctype.length)}`;
  document.body.append(inner);
  viewWindow = inner.contentWindow;
}

const operations = {
  async write(args) {
    view = args;
    view.options.timerMark = timerMark;
    applyTheme(view);
    size = { width: innerWidth, height: innerHeight, assumed: true };
    Object.assign(inner, { sandbox: view.sandbox, allow: view.allow, name: view.name, title: "View" });
    Object.assign(innerStyle, { position: "fixed", inset: 0, width: "100%", height: "100%", border: 0 });
    const attached = Promise.withResolvers();
    const onMessage = (event) => {
      const { isTrusted, source, data, ports } = event;
      if (!isTrusted || source !== viewWindow) return;
      if (data === `${timerMark}+` || data === `${timerMark}-`) {
        event.stopImmediatePropagation(); // A view that listens here must not learn the mark.
        if (data.endsWith("+")) runningTimers.push(handshake.asked);
        else runningTimers.shift();
      } else if (observer) {
        fromView(data);
      } else {
        observer = ports[0];
        attached.resolve();
      }
    };
    addEventListener("message", onMessage, true);
    document.addEventListener("securitypolicyviolation", ({ isTrusted, disposition, effectiveDirective, blockedURI }) => {
      if (isTrusted && disposition === "enforce" && effectiveDirective === "frame-src") emit("sent-away", { url: blockedURI });
    });
    addEventListener("pagehide", ({ isTrusted }) => isTrusted && lose());
    lockBuiltIns();
    writtenAt = now();
    emit("written", { epoch: performance.timeOrigin + writtenAt });
    if (!inner.sandbox.contains("allow-scripts")) gone = true;
    if (inner.sandbox.contains("allow-same-origin") && !gone) {
      const { port1, port2 } = new MessageChannel();
      observer = port1;
      writeSameOrigin(port2);
    } else {
      writeOpaque();
      if (!gone) await attached.promise;
    }
    if (observer) observer.onmessage = fromObserver;
    keepHeartbeat();
  },

  // Time in which this page could not run, or waited for our reply, is not counted against the view's patience.
  async handshake({ patienceMs, longestMs }) {
    const ended = () => gone || (handshake.ready && (handshake.answered || !handshake.asked));
    let before = handshake.watchedUntil ?? writtenAt;
    let idle = false;
    let awaitingUsMs = 0;
    for (;;) {
      handshake.lagMs += Math.max(0, now() - before - 2 * TICK_MS);
      if (handshake.asked && !handshake.answered) awaitingUsMs += Math.min(now() - before, 2 * TICK_MS);
      before = handshake.watchedUntil = now();
      const elapsed = before - writtenAt;
      const responsive = elapsed - handshake.lagMs - awaitingUsMs;
      const byOpenai = Boolean(handshake.openai) && !handshake.asked && (handshake.openai === "alone" || responsive > 1000);
      if (ended() || byOpenai || responsive > patienceMs || elapsed > longestMs) {
        if (handshake.lagMs) await ask("alive"); // Word of a blocking request may be on its way.
        return { lagMs: handshake.lagMs, blockedMs: handshake.blockedMs, byOpenai };
      }
      if (!idle && (idle = responsive > 700)) emit("idle");
      await new Promise((resolve) => setTimeout((handshake.changed = resolve), TICK_MS));
    }
  },

  async settle({ capMs, serverMs, pulses = QUIET_PULSES, barrier, workers }) {
    const spent = { view: 0, server: 0, restless: 0, resize: 0, waiting: 0 };
    let quiet = 0;
    let layout;
    let busy = null;
    let undrawn = false;
    while (quiet < pulses && spent.view < capMs && spent.server < serverMs) {
      const [started, seen, awaited, inBursts] = [now(), traffic, size, bursts.messages];
      const pulse = await ask("pulse", { workers });
      if (!pulse) break;
      if (pulse.failure) return pulse;
      const onServer = [...unanswered.values()].some(({ holds }) => holds);
      const resizing = !size || !(size.assumed || (size.height === pulse.height && size.width === pulse.width));
      const moving = resizing || traffic !== seen || (layout ?? pulse.layout) !== pulse.layout;
      ({ layout, undrawn } = pulse);
      busy = onServer ? "a bridge request" : pulse.busy;
      if (bursts.messages > inBursts) busy = "a flood of messages";
      // One resize that is slow to arrive is the machine's doing. Only a stream of them is restlessness.
      const stalled = resizing && size === awaited && spent.resize < LONGEST_RESIZE_MS;
      if (stalled) spent.resize += Math.min(now() - started, LONGEST_PULSE_MS);
      else if (!busy && moving) spent.restless++;
      quiet = busy || (moving && spent.restless < MOST_RESTLESS_PULSES) ? 0 : quiet + 1;
      if (onServer) await pause(10);
      const elapsed = Math.min(now() - started, LONGEST_PULSE_MS);
      spent[onServer ? "server" : "view"] += elapsed;
      if (busy && spent.waiting < 400 && (spent.waiting += elapsed) >= 400) emit("idle");
    }
    operations.flush({ barrier });
    return { busy: quiet < pulses ? busy : null, undrawn: undrawn && quiet >= pulses, spentMs: spent.view };
  },

  // Console events reach Python in order with network events and exceptions, by another road than ours.
  flush({ barrier }) {
    emit("pulse", { dropped });
    announce(barrier);
  },

  // A browser paints white behind a light view in a dark page. Hosts undo that for views that ask.
  async backdrop() {
    innerStyle.colorScheme = (await ask("wantsTransparency")) ? "light" : "";
    return Boolean(innerStyle.colorScheme);
  },

  // The request stays open, and the view may settle without its answer.
  stopAwaiting: ({ request }) => void unanswered.delete(request),
  // After an action, a request that was made before is news again.
  forgetPolling: () => timesAsked.clear(),
  post: ({ message }) => toView(message),
  sized: (applied) => void (size = applied),
  sandboxTheme: applyTheme,
};

host.onmessage = async ({ data: { id, op, args } }) => {
  const value = await (operations[op] ? operations[op](args) : ask(op, args));
  if (id) host.postMessage({ id, value });
};
parent.postMessage("sandbox-proxy-ready", "*", [hostEnd]);
