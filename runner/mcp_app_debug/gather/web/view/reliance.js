// Notes when the view reaches for one of the given APIs, or loads from a source that another host of the run lacks.

function watchReliance(paths) {
  const noted = new Set();
  const note = (name, directive = "") => {
    const key = `${directive} ${name}`;
    if (!noted.has(key) && noted.size < MOST_DIFFERENT) emit("reliance", { name, directive });
    noted.add(key);
  };
  // Each action is told of anew.
  for (const type of ["pointerover", "pointerdown", "keydown", "change"]) addEventListener(type, () => noted.clear(), true);

  addEventListener("securitypolicyviolation", (event) => {
    if (!event.isTrusted || event.disposition !== "report") return;
    event.stopImmediatePropagation(); // That policy is ours, and the view must not hear of it.
    note(event.blockedURI, event.effectiveDirective);
  }, true);

  const found = paths.map((path) => [path, ...holderAndName(path)]);
  for (const [path, holder, name] of found) {
    const original = holder && Object.getOwnPropertyDescriptor(holder, name);
    if (!original?.configurable) continue;
    function get() {
      note(path);
      return original.get ? Reflect.apply(original.get, this, []) : original.value;
    }
    function replace(value) {
      Object.defineProperty(this, name, { ...original, value });
    }
    const set = original.writable ? replace : original.set;
    Object.defineProperty(holder, name, { configurable: true, enumerable: original.enumerable, get, set });
  }
}
