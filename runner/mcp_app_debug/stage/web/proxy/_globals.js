// The view can reach the proxy's window, so the proxy keeps the built-ins that it needs and locks them.
// The files of this folder are joined into one closure, and this one sorts first.

const { Array, JSON, Map, Math, Number, Object, Promise, String } = window;
const setTimeout = window.setTimeout.bind(window);
const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

const LOCKED = ["Array", "Function", "JSON", "Map", "Math", "Number", "Object", "Promise", "RegExp", "String"];
const LOCKED_EVENTS = ["Event", "MessageEvent", "MessagePort"];
const NEEDED_IN_VIEW = [...LOCKED, "Set", "Document", "Element", "HTMLElement", "Node", "Range", "TreeWalker"];

function lockBuiltIns() {
  const holders = [...LOCKED, ...LOCKED_EVENTS].flatMap((name) => [window[name], window[name].prototype]);
  const iterators = [[].values(), new Map().values()].map(Object.getPrototypeOf);
  for (const holder of [...holders, ...iterators, Iterator.prototype]) Object.freeze(holder);
}

// Asked only after an observer has failed: it tells a view that broke them from a bug of ours.
function replacedBuiltIns() {
  const source = (holder, key) => {
    const { get, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
    return typeof (get ?? value) === "function" ? sourceOf(get ?? value) : null;
  };
  const replaced = (label, ours, theirs) =>
    Object.getOwnPropertyNames(ours ?? {})
      .filter((key) => source(ours, key) !== source(theirs ?? {}, key))
      .map((key) => `${label}.${key}`);
  try {
    const found = NEEDED_IN_VIEW.flatMap((name) => [
      ...replaced(name, window[name], viewWindow[name]),
      ...replaced(`${name}.prototype`, window[name].prototype, viewWindow[name]?.prototype),
    ]);
    const added = Object.getOwnPropertyNames(viewWindow.Object.prototype).filter((key) => !(key in {}));
    return [...found, ...added.map((key) => `Object.prototype.${key.slice(0, 40)}`)].slice(0, 5);
  } catch {
    return []; // A view with an origin of its own cannot be looked into.
  }
}
