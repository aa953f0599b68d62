// Runs inside the view before its own code. The files of this folder are joined into one closure.

const native = {
  setTimeout: setTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
  open: open.bind(window),
};
const MOST_CONSOLE_LINES = 300;
const MOST_ERRORS = 50;
const pause = (ms) => new Promise((resolve) => native.setTimeout(resolve, ms));
let emit;
let options;

function watchViolations() {
  const record = ({ isTrusted, disposition, effectiveDirective, blockedURI, sample }) => {
    if (!isTrusted || disposition !== "enforce") return;
    emit("violation", { directive: effectiveDirective, blocked: blockedURI, sample });
  };
  addEventListener("securitypolicyviolation", record, true);
}

// Playwright reports errors and console lines. Here a flood of them is only counted.
function limitNoise() {
  let errors = 0;
  const muffle = (event) => ++errors > MOST_ERRORS && event.preventDefault();
  addEventListener("error", muffle);
  addEventListener("unhandledrejection", muffle);
  addEventListener("rejectionhandled", ({ isTrusted, reason }) => {
    if (isTrusted) emit("handled", { message: String(reason?.message ?? reason).slice(0, 500) });
  });

  let [lines, lost, since] = [0, 0, native.now()];
  for (const [level, write] of Object.entries(console)) {
    if (typeof write !== "function" || level === "createTask" || level === "context") continue;
    console[level] = (...values) => {
      if (lines < MOST_CONSOLE_LINES + (native.now() - since) / 100) {
        lines++;
        return write(...values.map((value) => (typeof value === "string" ? value.slice(0, 10_000) : value)));
      }
      if (++lost < 10 || lost % 100 === 0) emit("console-dropped", { count: lost });
    };
  }
}

window.__observe = (port, given) => {
  options = given;
  const post = port.postMessage.bind(port);
  emit = (type, fields) => post({ event: { ...fields, type } });
  const operations = { pulse, patience, snapshot, wantsTransparency, ...actions };
  port.onmessage = async ({ data: { id, op, args } }) => {
    try {
      post({ id, value: await operations[op](args) });
    } catch (error) {
      post({ id, value: { failure: String(error) } });
    }
  };
  addEventListener("pagehide", ({ isTrusted }) => isTrusted && emit("left"));
  watchViolations();
  limitNoise();
  watchTimers();
  watchEscapes();
  if (options.openai) offerOpenai(options.openai);
};
