// Finds what a pointer can use and a keyboard cannot. It activates nothing: listeners tell what a key would do.

const CLICK_EVENTS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
const KEY_EVENTS = ["keydown", "keyup", "keypress"];
const KEYED_BY_BROWSER = 'button, a[href], input, select, textarea, summary, iframe, audio, video, [contenteditable]:not([contenteditable="false"])';
const ARROW_GROUPS = ["tablist", "radiogroup", "grid", "treegrid", "tree", "toolbar", "menubar"].map((role) => `[role="${role}"]`).join();
// What opens these takes the keys for them.
const POPUP_LISTS = '[role="menu"], [role="listbox"]';
const DRAWINGS = 'svg, canvas, [role="img"], [role="application"]';
const MOST_SEARCHED_FOR_KEYS = 5000;
const MOST_KEYLESS = 20;
const FEWEST_MARKS = 6;
const LONGEST_CONTROL_TEXT = 300;
const listenedTo = new Map([...CLICK_EVENTS, ...KEY_EVENTS, ...HOVER_EVENTS, ...DROP_EVENTS].map((type) => [type, new WeakSet()]));
let tabbing = null;

function watchListeners() {
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, target, values) {
      const result = Reflect.apply(add, target, values);
      listenedTo.get(values[0])?.add(target ?? window);
      return result;
    },
  });
}

// React listens to everything at its root, and keeps the handlers on the elements. So do Solid and Svelte, for what is used.
function handles(target, types) {
  const names = target === window ? [] : Object.keys(target);
  const isReactRoot = names.some((name) => name.startsWith("_reactListening")) && target !== document;
  const props = target[names.find((name) => /^__react(Props|EventHandlers)\$/.test(name))] ?? {};
  const inProps = (type) => Object.keys(props).some((name) => props[name] && name.toLowerCase().replace(/capture$/, "") === `on${type}`);
  const isOwn = (type) => listenedTo.get(type).has(target) || target[`on${type}`];
  return types.some((type) => inProps(type) || target[`$$${type}`] || target[`__${type}`] || (!isReactRoot && isOwn(type)));
}

const elementsIn = (root) => nodesIn(root).filter((node) => node.nodeType === Node.ELEMENT_NODE);
const partsIn = (element) => childrenOf(element).values().flatMap((child) => [child, ...elementsIn(child).take(200), ...(child.shadowRoot ? elementsIn(child.shadowRoot).take(200) : [])]).take(500);
const isHandledAround = (element, types) => [...lineOf(element), document, window].some((target) => handles(target, types));

function isTabStop(element) {
  const isFocusable = element.hasAttribute("tabindex") || matches(element, KEYED_BY_BROWSER);
  const isSkipped = parseFloat(element.getAttribute("tabindex")) < 0 || matches(element, ":disabled");
  return isFocusable && !isSkipped && element.checkVisibility({ visibilityProperty: true });
}

function isClickable(element) {
  if (!(element instanceof HTMLElement) || element === document.body || !parentOf(element)) return false;
  if (isControl(element)) return matches(element, `${KEYED_BY_BROWSER}, label`) || isHandledAround(element, CLICK_EVENTS);
  // With no pointer cursor, a handler is often a backdrop's, or stands in for those of the controls inside.
  if (!handles(element, ["click"]) || !isVisible(element) || isOutOfFlow(element) || !element.textContent.trim()) return false;
  if (element.textContent.trim().length > LONGEST_CONTROL_TEXT) return false; // A passage listens for the links that it may have.
  return !lineOf(parentOf(element)).some(isControl) && !partsIn(element).some((part) => isControl(part) || handles(part, ["click"]));
}

function isChartMark(element) {
  if (lineOf(element).some((node) => matches(node, DRAWINGS)) || element.querySelector("canvas")) return true;
  const alike = [...ownChildren(element.parentNode)].filter(({ localName }) => localName === element.localName);
  return !/\p{L}/u.test(element.textContent) && (alike.length >= FEWEST_MARKS || /translate/.test(element.style.transform));
}

function hasArrowKeys(element) {
  const group = lineOf(element).find((node) => matches(node, `${ARROW_GROUPS}, ${POPUP_LISTS}`));
  return Boolean(group) && (matches(group, POPUP_LISTS) || isTabStop(group) || partsIn(group).some(isTabStop));
}

function keyboardFault(element) {
  const line = [...lineOf(element)];
  if (!isEnabled(element) || line.some((node) => node.ariaHidden === "true") || isChartMark(element) || hasArrowKeys(element)) return null;
  if (element.localName === "label" && element.control) return isTabStop(element.control) || isHandledAround(element, KEY_EVENTS) ? null : "unreachable";
  if (line.slice(1).some((node) => isTabStop(node) && (isControl(node) || handles(node, KEY_EVENTS))) || partsIn(element).some(isTabStop)) return null;
  if (isTabStop(element)) {
    // With no role and no click of its own, it may need only the focus, as a tooltip's marker does.
    const wantsKey = !matches(element, KEYED_BY_BROWSER) && (element.hasAttribute("role") || handles(element, CLICK_EVENTS));
    return wantsKey && !isHandledAround(element, KEY_EVENTS) ? "inoperable" : null;
  }
  // It was taken out of the order on purpose, if keys lead to it or it only assists a field, as a clear button does.
  const assistsField = line.slice(1, 4).some((node) => node !== document.body && node.querySelector("input, textarea, select, [role='combobox']"));
  return element.hasAttribute("tabindex") && (assistsField || isHandledAround(element, KEY_EVENTS)) ? null : "unreachable";
}

const named = (element) => ({ selector: selectorOf(element), name: nameOf(element) });
function focused() {
  let element = document.activeElement;
  for (let inner; (inner = (element?.shadowRoot ?? closedRoots.get(element))?.activeElement); ) element = inner;
  return element;
}

const keyboard = {
  keyless() {
    const clickable = elementsIn(document).take(MOST_SEARCHED_FOR_KEYS).filter(isClickable).take(MOST_CONTROLS);
    const faults = clickable.map((element) => [element, keyboardFault(element)]).filter(([, fault]) => fault);
    return { found: faults.take(MOST_KEYLESS).map(([element, fault]) => ({ ...named(element), fault })).toArray() };
  },

  // Puts the focus on the first stop. A dialog is meant to keep the focus, so then there is nothing to try.
  startTabbing() {
    const stops = elementsIn(document).take(MOST_SEARCHED_FOR_KEYS).filter((it) => isTabStop(it) && isVisible(it) && isEnabled(it)).toArray();
    if (stops.length < 2 || visibleElements('dialog, [role="dialog"], [role="alertdialog"], [aria-modal="true"]').length) return { stops: 0 };
    tabbing = { stops, visited: new Set([stops[0]]), key: null };
    addEventListener("keydown", (event) => event.isTrusted && (tabbing.key = event), true);
    stops[0].focus();
    return { stops: stops.length };
  },

  // Only a view that takes the key from the browser can keep the focus from going on.
  async afterTab({ waitMs }) {
    const until = native.now() + waitMs;
    do await nextFrame();
    while (!tabbing.key && native.now() < until);
    const [{ key, visited, stops }, now] = [tabbing, focused()];
    tabbing.key = null;
    if (!key && visited.size === 1) return { unheard: true };
    if (!key || !now || now === document.body) return { ended: true };
    const isTrapped = key.defaultPrevented && visited.has(now);
    visited.add(now);
    if (!isTrapped) return { ended: now === stops.at(-1) };
    // An editor indents with Tab, and has another key for leaving.
    const isEditor = now.localName === "textarea" || now.isContentEditable || now.editContext;
    const missed = stops.filter((it) => !visited.has(it) && it.isConnected && it.type !== "radio" && !hasArrowKeys(it));
    return { ended: true, trap: missed.length && !isEditor ? named(now) : null, missed: missed.slice(0, MOST_KEYLESS).map(named) };
  },
};
