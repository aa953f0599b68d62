// Tells whether the view still has work ahead of it.

const HORIZON_MS = 2000;
// A timer from one place in the code holds the mount until such timers have run this long. Then it is a clock.
const CLOCK_AFTER_MS = 300;
const LONGEST_STAY_MS = 5 * 60_000;
const NEVER_MS = 2 ** 31 - 1;
const timers = new Map();
const timeSpentBy = new Map();
const hurried = new Set();
const busyWorkers = new Set();
const endedWorkers = new WeakSet();
const FREE_GPU_FRAMES = 12;
const GPU_FRAMES_TO_REDRAW = 3;
const CONTEXT_CHANGED = "ui/notifications/host-context-changed";
const GPU_REST_MS = 200;
const LONGEST_GPU_REST_MS = 2000;
let framesAsked = 0;
let usesGpu = false;
let hasHadFrame = false;

function placeOf(callback) {
  const source = Function.prototype.toString.call(callback).slice(0, 120);
  // A promise's `resolve` has no source, so a `sleep()` is known by who called it.
  const callers = source.includes("[native code]") ? 3 : 1;
  return source + String(new Error().stack).split("\n").slice(3, 3 + callers).join();
}

// Whether a timer beats the handshake depends on the machine, so what it sends is marked, by the same road.
const tellProxy = parent.postMessage.bind(parent);
let isConnected = false;
const connected = () => void (isConnected = true);

function markTimedMessages() {
  if (isConnected) return;
  tellProxy(`${options.timerMark}+`, "*");
  native.setTimeout(() => tellProxy(`${options.timerMark}-`, "*"));
}

function watchTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    const arm = window[name].bind(window);
    const repeats = name === "setInterval";
    window[name] = (callback, delay, ...rest) => {
      if (typeof callback !== "function") return arm(callback, delay, ...rest);
      const ms = Math.max(Number(delay) || 0, 0);
      const place = repeats ? null : placeOf(callback);
      const fresh = (timeSpentBy.get(place) ?? 0) < CLOCK_AFTER_MS;
      const holds = repeats ? ms <= CLOCK_AFTER_MS : ms <= HORIZON_MS && fresh;
      const run = () => {
        if (place) timeSpentBy.set(place, (timeSpentBy.get(place) ?? 0) + (holds ? Math.max(ms, 15) : CLOCK_AFTER_MS));
        if (repeats) Object.assign(timer, { holds: false, due: native.now() + ms });
        else timers.delete(id);
        if (ms > 0) markTimedMessages();
        callback.apply(window, rest);
      };
      const timer = { holds, delay: repeats ? 0 : ms, every: repeats ? ms : 0, due: native.now() + ms, run, place: fresh ? place : null };
      // Whether a slow timer has fired yet depends on the machine, so in a comparison only we run it, once.
      const isParked = options.steady && !holds && ms > CLOCK_AFTER_MS;
      if (isParked) Object.assign(timer, { isParked, place: timer.place ?? (repeats ? placeOf(callback) : null) });
      const isStopped = !repeats && ms >= (options.stopsTimersFromMs ?? Infinity);
      if (isStopped) Object.assign(timer, { isParked: true, place: null });
      const id = arm(run, timer.isParked ? NEVER_MS : delay);
      timers.set(id, timer);
      return id;
    };
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    const clear = window[name].bind(window);
    window[name] = (id) => {
      timers.delete(id);
      clear(id);
    };
  }
  // After new input, a debounce that has run before is news again.
  const forget = () => timeSpentBy.clear();
  for (const type of ["click", "input", "pointermove", "resize"]) addEventListener(type, forget, true);
  addEventListener("message", (event) => dataOf(event)?.method && forget(), true);
}

// A place is hurried once, or a view that polls would never rest.
function soonestTimer(horizonMs) {
  const eligible = ({ place, due }) => place && !hurried.has(place) && due - native.now() <= horizonMs;
  const [next] = [...timers].filter(([, timer]) => eligible(timer)).sort(([, one], [, other]) => one.due - other.due);
  return busyWorkers.size ? null : next;
}

const endOf = (animation) => animation.effect?.getComputedTiming().endTime;

// Those that are too long for settling to finish. After the timers, they are hurried together, as one more.
function slowAnimations(horizonMs) {
  const isDue = (it) => endOf(it) - it.currentTime <= horizonMs && endOf(it) < (options.stopsTimersFromMs ?? Infinity);
  return allAnimations().filter((it) => it.playState === "running" && it.playbackRate > 0 && typeof endOf(it) === "number" && isDue(it));
}

function nextTimer({ horizonMs }) {
  const ends = slowAnimations(horizonMs).map(endOf);
  return { delayMs: soonestTimer(horizonMs)?.[1].delay ?? (ends.length ? Math.max(...ends) : null) };
}

// Counts the intervals that have not fired yet when a view settles, and with `fire` runs each once.
async function slowIntervals({ fire }) {
  const slow = [...timers].filter(([, { every }]) => every > HORIZON_MS && every <= LONGEST_STAY_MS);
  for (const [id, { run }] of fire ? slow : []) native.setTimeout(() => timers.has(id) && run());
  await pause(0);
  return { count: slow.length };
}

// Runs the soonest one-shot timer now.
async function runNextTimer({ horizonMs }) {
  const next = soonestTimer(horizonMs);
  if (!next) {
    const animations = slowAnimations(horizonMs);
    for (const animation of animations) animation.finish();
    return { ran: animations.length > 0 };
  }
  const [id, { place, run }] = next;
  hurried.add(place);
  native.clearTimeout(id);
  native.setTimeout(() => timers.has(id) && run());
  await pause(0);
  return { ran: true };
}

// A worker is busy from when it starts, or is sent something, until it next speaks.
function watchWorkers() {
  const { postMessage, terminate } = Worker.prototype;
  Object.assign(Worker.prototype, {
    postMessage(...values) {
      postMessage.apply(this, values);
      if (!endedWorkers.has(this)) busyWorkers.add(this);
    },
    terminate() {
      endedWorkers.add(this);
      busyWorkers.delete(this);
      terminate.call(this);
    },
  });
  window.Worker = new Proxy(Worker, {
    construct(...given) {
      const worker = Reflect.construct(...given);
      busyWorkers.add(worker);
      worker.addEventListener("message", () => busyWorkers.delete(worker));
      worker.addEventListener("error", () => endedWorkers.add(worker) && busyWorkers.delete(worker));
      return worker;
    },
  });
}

// Without a graphics card, a WebGL view that draws all the time takes every core, and starves all other mounts.
function watchFrames() {
  const cancel = cancelAnimationFrame.bind(window);
  const delayed = new Map();
  let [lastId, gpuFrames, lastFrameAt, lastCostMs, resumes] = [2 ** 30, 0, 0, 0, null];
  const rest = () => {
    const restMs = Math.min(Math.max(GPU_REST_MS, 4 * lastCostMs), LONGEST_GPU_REST_MS);
    resumes ??= native.setTimeout(() => native.requestAnimationFrame(draw), restMs);
  };
  const draw = (time) => {
    const started = native.now();
    for (const id of [...delayed.keys()]) {
      const callback = delayed.get(id);
      try {
        if (delayed.delete(id)) callback(time);
      } catch (error) {
        reportError(error);
      }
    }
    // The page waits for the pixels only after its callbacks, so the frame is over a task later.
    native.setTimeout(() => {
      [lastCostMs, resumes] = [native.now() - started, null];
      if (delayed.size) rest();
    });
  };
  window.requestAnimationFrame = (callback) => {
    framesAsked++;
    if (usesGpu && native.now() - lastFrameAt > 8) [gpuFrames, lastFrameAt] = [gpuFrames + 1, native.now()];
    if (gpuFrames <= FREE_GPU_FRAMES || options.attended) return native.requestAnimationFrame(callback);
    delayed.set(++lastId, callback);
    rest();
    return lastId;
  };
  // What follows new input is drawn at full speed. A new size or theme only needs the same scene again.
  const free = (frames) => (gpuFrames = Math.min(gpuFrames, FREE_GPU_FRAMES - frames));
  addEventListener("click", () => free(FREE_GPU_FRAMES), true);
  addEventListener("resize", () => free(GPU_FRAMES_TO_REDRAW), true);
  const onNotice = (method) => method && free(method === CONTEXT_CHANGED ? GPU_FRAMES_TO_REDRAW : FREE_GPU_FRAMES);
  addEventListener("message", (event) => onNotice(dataOf(event)?.method), true);
  window.cancelAnimationFrame = (id) => void (delayed.delete(id) || cancel(id));
}

// Waits until a script's animation, such as a chart's, asks for no more frames.
async function stillness({ waitMs }) {
  const until = native.now() + waitMs;
  for (let moved = false; ; moved = true) {
    const before = framesAsked;
    await nextFrame();
    if (framesAsked === before || native.now() > until) return { still: framesAsked === before, moved };
  }
}

// Time in a synchronous request is the view's own, though its thread is off the core.
function watchBlockingRequests() {
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (...values) {
    const started = native.now();
    try {
      return send.apply(this, values);
    } finally {
      if (this.readyState === 4) emit("blocked", { ms: native.now() - started });
    }
  };
}

function finishShortAnimations() {
  for (const animation of allAnimations()) {
    const left = endOf(animation) - animation.currentTime;
    if (animation.playState === "running" && animation.playbackRate > 0 && left <= HORIZON_MS) animation.finish();
  }
}

// A frame with no height gets no animation frames. Any other is waited for, however busy the machine.
const nextFrame = () =>
  new Promise((resolve) => {
    native.requestAnimationFrame(() => {
      hasHadFrame = true;
      native.setTimeout(resolve);
    });
    native.setTimeout(resolve, viewport.height ? options.longestFrameMs : 30);
  });

async function pulse({ workers }) {
  const holding = () => [...timers.values()].filter(({ holds }) => holds);
  const waiting = holding();
  const soonest = waiting.reduce((first, { due }) => Math.min(first, due), Infinity) - native.now();
  await (waiting.length && soonest > 30 ? pause(Math.min(soonest, 100)) : nextFrame());
  finishShortAnimations();
  const root = document.documentElement;
  const loading = document.readyState !== "complete" || document.fonts.status === "loading";
  const working = workers && busyWorkers.size ? "a worker" : null;
  const busy = waiting.length || holding().length ? "a timer" : loading ? "the page's own loading" : working;
  const layout = [root?.scrollWidth, root?.scrollHeight, root?.offsetHeight, document.all.length].join();
  const undrawn = !hasHadFrame && viewport.height > 0;
  return { busy, layout, undrawn, width: viewport.width, height: viewport.height };
}

// For a view that looks unfinished: waits for a change, and says whether a timer may still bring one.
async function patience({ waitMs, horizonMs }) {
  const changed = Promise.withResolvers();
  const watcher = new MutationObserver(() => changed.resolve(true));
  watcher.observe(document, { subtree: true, childList: true, characterData: true });
  const hasChanged = await Promise.race([changed.promise, pause(waitMs)]);
  watcher.disconnect();
  const hasTimers = [...timers.values()].some(({ due, isParked }) => !isParked && due - native.now() < horizonMs);
  return { hopeful: hasTimers || Boolean(hasChanged) };
}
