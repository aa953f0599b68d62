// Runs inside the view before its own code. The files of this folder are joined into one closure.

const native = {
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
  open: open.bind(window),
  debug: console.debug.bind(console),
  URL,
};
const MOST_CONSOLE_LINES = 300;
const MINIFIED_COLUMN = 1000;
const MOST_REPEATS = 20;
const MOST_DIFFERENT = 200;
const dataOf = getterOf(MessageEvent.prototype, "data");
const pause = (ms) => new Promise((resolve) => native.setTimeout(resolve, ms));
let emit;
let options;

// Counts things by their wording, so that a flood of one harmless thing hides no other.
function tally() {
  const times = { __proto__: null };
  let different = 0;
  return {
    admits(key) {
      if (!times[key] && different >= MOST_DIFFERENT) return false;
      if (!times[key]) different++;
      return (times[key] = (times[key] ?? 0) + 1) <= MOST_REPEATS;
    },
    forget(key) {
      if (times[key] && !--times[key]) different--;
    },
  };
}

const isPlainValue = (reason) => typeof reason === "object" && reason !== null && !(reason instanceof Error);

function wordingOf(reason) {
  try {
    return String(reason?.message ?? (isPlainValue(reason) ? JSON.stringify(reason) : reason)).slice(0, 500);
  } catch {
    return "";
  }
}

// Of a thrown object, such as the error in a JSON-RPC answer, the browser says only "Object".
function announceThrown(reason) {
  if (isPlainValue(reason)) native.debug(`mcp-app-debug:thrown\n${wordingOf(reason)}`);
}

function watchViolations() {
  const record = ({ isTrusted, disposition, effectiveDirective, blockedURI, sample, sourceFile, lineNumber, columnNumber }) => {
    if (!isTrusted || disposition !== "enforce") return;
    const isLoaded = /^https?:/.test(sourceFile) && !sourceFile.startsWith(window.origin);
    const source = isLoaded || columnNumber > MINIFIED_COLUMN ? "bundle" : "page";
    const script = sourceFile || (source === "bundle" ? "<anonymous>" : "");
    const stack = `at ${script}:${lineNumber}:${columnNumber}`;
    emit("violation", { directive: effectiveDirective, blocked: blockedURI, sample, source, stack });
  };
  addEventListener("securitypolicyviolation", record, true);
}

// Playwright reports errors and console lines. Here a flood of them is cut short.
function limitErrors() {
  const [thrown, rejected, muffled] = [tally(), tally(), new WeakSet()];
  addEventListener("error", (event) => {
    if (!event.isTrusted) return;
    if (thrown.admits(event.message)) announceThrown(event.error);
    else event.preventDefault();
  });
  addEventListener("unhandledrejection", (event) => {
    if (!event.isTrusted) return;
    if (rejected.admits(wordingOf(event.reason))) return announceThrown(event.reason);
    muffled.add(event.promise);
    event.preventDefault();
  });
  addEventListener("rejectionhandled", ({ isTrusted, promise, reason }) => {
    if (!isTrusted || muffled.has(promise)) return;
    rejected.forget(wordingOf(reason));
    emit("handled", { message: wordingOf(reason) });
  });
}

// The browser would name our wrapper as the caller. Where an Error is logged, its own stack says more.
function announceStack(values) {
  try {
    const { stack } = values.find((value) => value instanceof Error) ?? new Error();
    native.debug(`mcp-app-debug:stack\n${stack.slice(-10_000)}`);
  } catch {}
}

function limitConsole() {
  const [lines, since] = [{ error: 0, other: 0 }, native.now()];
  let lost = 0;
  for (const [level, write] of Object.entries(console)) {
    if (typeof write !== "function" || level === "createTask" || level === "context") continue;
    const kind = level === "error" ? level : "other";
    console[level] = (...values) => {
      if (level === "assert" && values[0]) return;
      if (lines[kind] < MOST_CONSOLE_LINES + (native.now() - since) / 100) {
        lines[kind]++;
        if (level === "error") announceStack(values);
        return write(...values.map((value) => (typeof value === "string" ? value.slice(0, 10_000) : value)));
      }
      lost++;
      if (lost % 10 ** (`${lost}`.length - 1) === 0) emit("console-dropped", { count: lost });
    };
  }
}

// A library words the lack of WebGL or WebGPU in its own way, so the lack itself is recorded.
function watchDevices() {
  const { getContext } = HTMLCanvasElement.prototype;
  const inUse = new WeakSet();
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    const context = getContext.call(this, kind, ...rest);
    if (context && !usesGpu && (usesGpu = /^webg/.test(kind))) emit("gpu");
    if (context) inUse.add(this);
    else if (/^webg/.test(kind) && !inUse.has(this)) emit("missing-device", { name: "WebGL" });
    return context;
  };
  const { requestAdapter } = window.GPU?.prototype ?? {};
  if (!requestAdapter) return;
  GPU.prototype.requestAdapter = async function (...values) {
    const adapter = await requestAdapter.apply(this, values);
    if (!adapter) emit("missing-device", { name: "WebGPU" });
    return adapter;
  };
}

window.__observe = (port, given) => {
  options = given;
  const post = port.postMessage.bind(port);
  const told = { violation: tally(), api: tally() };
  emit = (type, fields) => {
    const key = fields && `${fields.directive} ${fields.blocked} ${fields.sample} ${fields.api} ${fields.target}`;
    if (told[type]?.admits(key) !== false) post({ event: { ...fields, type } });
  };
  const operations = { alive() {}, connected, pulse, patience, nextTimer, runNextTimer, slowIntervals, stillness, fonts, snapshot, wantsTransparency, replacedBuiltIns, layout, design, stopDrawing };
  Object.assign(operations, actions, pointing, writing, valueWatch, steadying, keyboard, phone, sights, { extras, boxAt });
  port.onmessage = async (event) => {
    const { id, op, args } = dataOf(event);
    try {
      post({ id, value: await operations[op](args) });
    } catch (error) {
      post({ id, value: { failure: String(error) } });
    }
  };
  addEventListener("pagehide", ({ isTrusted }) => isTrusted && emit("left"));
  watchViolations();
  limitErrors();
  limitConsole();
  watchTimers();
  watchWorkers();
  watchFrames();
  watchBlockingRequests();
  watchDevices();
  watchPixelReads();
  if (!options.attended) dropMultisampling();
  if (options.drawsNothing) stopDrawing();
  watchEscapes();
  watchShadowRoots();
  watchPointer();
  watchListeners();
  if (options.attended) watchHand();
  if (options.steady) holdSteady(options.steady);
  if (options.watchesStorage) watchStorage();
  removeApis(options.missingApis);
  if (options.userAgent) claimUserAgent(options.userAgent);
  if (options.dropsCookies) dropCookies();
  if (options.wrapsListeners) wrapMessageListeners();
  if (options.openai) offerOpenai(options.openai);
  if (options.watchedApis) watchReliance(options.watchedApis);
};
