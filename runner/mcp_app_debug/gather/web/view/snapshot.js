// Describes what the view shows, so that Python can judge it beside the picture.

const MOST_TEXTS = 2000;
const MOST_MEASURED = 250;
const MOST_SEARCHED_FOR_CONTROLS = 30;
const MEDIA = "canvas, img, svg, video, audio, iframe, object, embed, input, select, textarea, meter, progress";
const BUSY = '[aria-busy="true"], [data-slot="skeleton"], progress:indeterminate, [role="progressbar"]:not([aria-valuenow])';
const BUSY_NAME = /(^|[\s_-])(spinner|spin|skeleton|loader|loading|shimmer)($|[\s_-])/i;
const CODE = "pre, code, kbd, samp, textarea, [contenteditable]";
const CONTROL = 'button, a[href], label, option, summary, [role="button"], [role="tab"], [role="menuitem"], [contenteditable]';
const HEADING = 'h1, h2, h3, h4, h5, h6, [role="heading"]';
const ALERT = '[role="alert"], [class*="error" i], [id*="error" i]';
// A search component, or a form with a field of that name, has a `matches` of its own.
const matches = Function.prototype.call.bind(Element.prototype.matches);
const closedRoots = new WeakMap();
const shadowRoots = [];
const isClear = (colour) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);

function* nodesIn(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    yield node;
    const shadow = node.shadowRoot ?? closedRoots.get(node);
    if (shadow) yield* nodesIn(shadow);
  }
}

function watchShadowRoots() {
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, element, args) {
      const root = Reflect.apply(attach, element, args);
      closedRoots.set(element, root);
      shadowRoots.push(new WeakRef(root));
      return root;
    },
  });
}

// A document lists none of the animations in its components.
const allAnimations = () => [document, ...shadowRoots.map((it) => it.deref())].flatMap((root) => root?.getAnimations() ?? []);

// What an SVG holds keeps its own box when the SVG has none.
function isInSizelessSvg(element) {
  let svg = Element.prototype.closest.call(element, "svg");
  while (svg?.ownerSVGElement) svg = svg.ownerSVGElement;
  return Boolean(svg) && Math.min(svg.clientWidth, svg.clientHeight) <= 1 && getComputedStyle(svg).overflow !== "visible";
}

function isVisible(element) {
  const box = element.getBoundingClientRect();
  const shown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return shown && box.width > 1 && box.height > 1 && box.right > 0 && !isInSizelessSvg(element);
}

const visibleElements = (selector) =>
  [...nodesIn(document)].filter((node) => node.nodeType === Node.ELEMENT_NODE && matches(node, selector) && isVisible(node));

function textBox(node, { leftEdge = 0 } = {}) {
  let holder = node.parentElement ?? node.getRootNode().host;
  while (holder?.parentElement && getComputedStyle(holder).display === "contents") holder = holder.parentElement;
  if (!holder?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return null;
  const range = document.createRange();
  range.selectNodeContents(node);
  const box = [...range.getClientRects()].find(({ width, height }) => width > 1 && height > 1);
  const forScreenReaders = holder.offsetWidth <= 1 && getComputedStyle(holder).overflow !== "visible";
  return box && box.right > leftEdge && !forScreenReaders && !isInSizelessSvg(holder) ? { holder, box } : null;
}

// Text that a user is meant to read and that the picture really shows.
function isMeasurable(text, holder, { left, top, right, bottom }) {
  const inFrame = left >= 0 && top >= 0 && right <= viewport.width && bottom <= viewport.height;
  if (!inFrame || !/[\p{L}\p{N}]/u.test(text) || closest(holder, ':disabled, [aria-disabled="true"], [inert]')) return false;
  const style = getComputedStyle(holder);
  if (isClear(style.color) || parseFloat(style.fontSize) < 7) return false;
  const hit = holder.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2);
  return hit === holder || (style.pointerEvents === "none" && Boolean(hit?.contains(holder)));
}

function paintsBox(element) {
  const style = getComputedStyle(element);
  const bordered = ["Top", "Bottom", "Left"].some((side) => parseFloat(style[`border${side}Width`]));
  return bordered || !isClear(style.backgroundColor);
}

function isBusyIndicator(element) {
  if (matches(element, BUSY)) return true;
  const named = BUSY_NAME.test(`${element.getAttribute("class")} ${element.id}`);
  // Text in such an element may have been replaced by the real thing, and is judged as text.
  return named && !element.textContent.trim() && !element.querySelector("canvas, video, iframe, table");
}

// A small thing that turns without end is a spinner, and a wide empty one that pulses is a skeleton.
function waitingElements() {
  const turns = ({ transform = "", rotate }) => rotate || transform.startsWith("rotate");
  const waits = (frames, { clientWidth, childElementCount }) =>
    frames.some(turns) ? clientWidth <= 96 : frames.some(({ opacity }) => opacity) && clientWidth > 48 && !childElementCount;
  return allAnimations()
    .filter(({ effect }) => effect?.getTiming().iterations === Infinity && waits(effect.getKeyframes(), effect.target))
    .map(({ effect }) => effect.target)
    .filter((target) => isVisible(target) && !target.textContent.trim() && !matches(target, "canvas, video"));
}

// A body that hides its overflow keeps what is cut off out of the page's own scroll height.
function contentHeight(page) {
  const { body } = document;
  const cuts = body?.clientHeight > 1 && /hidden|clip/.test(getComputedStyle(body).overflowY);
  return Math.max(page?.scrollHeight ?? 0, cuts ? body.scrollHeight : 0);
}

// Its border shows, and nothing of its page.
const isShutFrame = (element) => matches(element, "iframe, object, embed") && Math.min(element.clientWidth, element.clientHeight) <= 1;

const isGraphic = (element) => matches(element, "canvas, svg, img, video") && boxOf(element).width >= 100 && boxOf(element).height >= 60;

// A template that waits its turn has `display: none`, and so does not count.
function isVeiled(node) {
  const element = node === document.body ? node : node.nodeType === Node.TEXT_NODE && node.data.trim() && node.parentElement;
  if (!element || element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  return element === document.body || element.checkVisibility();
}

// A sheet of icons has no size either, and only defines what it holds.
const isDrawnWithoutRoom = (element) =>
  element instanceof SVGTextContentElement &&
  isInSizelessSvg(element) &&
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
  !element.closest('defs, symbol, mask, pattern, clipPath, marker, [aria-hidden="true"]');

const takesClicksOrDrops = (element) => isControl(element) || (parentOf(element) && element !== document.body && handles(element, ["drop"]));

function snapshot() {
  const seen = { texts: [], prose: [], headings: [], labels: [], alerts: [], entries: [], measured: [], canvases: [] };
  Object.assign(seen, { media: 0, graphics: 0, boxes: 0, elements: 0, reach: 0, texts_below: 0, texts_without_room: 0, has_control: false });
  const busy = new Set(waitingElements());
  const inBusy = (element) => [...busy].some((indicator) => indicator.contains(element));
  let visited = 0;
  for (const node of nodesIn(document)) {
    if (seen.texts.length >= MOST_TEXTS || ++visited > 10 * MOST_TEXTS) break;
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.trim().slice(0, 2000).replace(/\s+/g, " ");
      const { holder, box } = (text && textBox(node)) || {};
      if (!box && text && isDrawnWithoutRoom(node.parentElement)) seen.texts_without_room++;
      if (!box) continue;
      seen.texts.push(text);
      if (!closest(holder, CODE)) seen.prose.push(text);
      if (closest(holder, CONTROL)) seen.labels.push(text);
      else if (closest(holder, HEADING)) seen.headings.push(text);
      if (closest(holder, ALERT)) seen.alerts.push(text);
      if (box.top >= viewport.height) seen.texts_below++;
      seen.reach = Math.max(seen.reach, Math.round(box.bottom));
      if (seen.measured.length < MOST_MEASURED && isMeasurable(text, holder, box)) {
        seen.measured.push([text.slice(0, 80), box.left, box.top, box.right, box.bottom]);
      }
    } else if (isVisible(node) && !isShutFrame(node)) {
      const isPage = node === document.body || node === document.documentElement;
      if (isBusyIndicator(node) && busy.size < 20) busy.add(node);
      else if (inBusy(node)) continue;
      else if (matches(node, MEDIA) || getComputedStyle(node).backgroundImage.includes("url(")) seen.media++;
      else if (!isPage && paintsBox(node)) seen.boxes++;
      if (!inBusy(node)) seen.elements++;
      seen.has_control ||= seen.elements <= MOST_SEARCHED_FOR_CONTROLS && Boolean(takesClicksOrDrops(node));
      if (isGraphic(node) && !inBusy(node)) seen.graphics++;
      if (matches(node, MEDIA)) seen.reach = Math.max(seen.reach, Math.round(node.getBoundingClientRect().bottom));
      if (matches(node, 'textarea, select, input:not([type="password"])')) seen.entries.push(node.value.slice(0, 2000));
      if (node.localName === "canvas" && !inBusy(node)) {
        const { left, top, right, bottom } = node.getBoundingClientRect();
        seen.canvases.push([left, top, right, bottom]);
      }
    }
  }
  const page = document.scrollingElement ?? document.documentElement;
  const name = (element) => [element.localName, ...element.classList].slice(0, 3).join(".");
  return {
    ...seen,
    busy: [...busy].map(name),
    is_veiled: !seen.texts.length && nodesIn(document).take(10 * MOST_TEXTS).some(isVeiled),
    width: viewport.width,
    height: viewport.height,
    scroll_width: page?.scrollWidth ?? 0,
    scroll_height: contentHeight(page),
  };
}

function wantsTransparency() {
  const pages = [document.documentElement, document.body].filter(Boolean);
  if (!pages.length || getComputedStyle(pages[0]).colorScheme.includes("dark")) return false;
  if (document.querySelector('meta[name="color-scheme"][content*="dark"]')) return false;
  const clears = (style) => /^(transparent|none|0px 0px)$/.test(style.background) || /^transparent$|^rgba\(.*, 0\)$/.test(style.backgroundColor);
  const asks = (rule) =>
    (rule.selectorText && clears(rule.style) && pages.some((page) => page.matches(rule.selectorText))) ||
    [...(rule.cssRules ?? [])].some(asks);
  const sheetAsks = (sheet) => {
    try {
      return asks(sheet);
    } catch {
      return false; // The rules of another origin cannot be read.
    }
  };
  return pages.some(({ style }) => clears(style)) || [...document.styleSheets].some(sheetAsks);
}
