// What tells two screens apart where their words do not: colours, icons, states, and texts that pass.

const STYLES = ["color", "backgroundColor", "borderTopColor", "fill", "textDecorationLine"];
const MARKS = ["class", "style", "title", "aria-invalid", "data-state", "data-status"];
const MOST_PASSING = 50;
const saidMeanwhile = new Set();
let sayingWatcher = null;

function stylesOf(element) {
  const style = getComputedStyle(element);
  return STYLES.map((name) => style[name]);
}

const marksOf = (element) => MARKS.map((name) => element.getAttribute(name));

function digestOfVisible(partsOf) {
  let digest = 0;
  for (const element of visibleElements("body *").slice(0, MOST_TEXTS)) {
    const parts = [...partsOf(element), element.checked, element.getAttribute("d"), element.getAttribute("src")?.slice(-200)];
    for (const character of parts.join()) digest = (digest * 31 + character.charCodeAt(0)) | 0;
  }
  return String(digest);
}

function noteSayings(changes) {
  for (const { type, target, addedNodes } of changes) {
    for (const added of type === "characterData" ? [target] : addedNodes) {
      for (const node of [added, ...nodesIn(added).take(MOST_TEXTS)]) {
        const text = node.nodeType === Node.TEXT_NODE && squeezed(node.data);
        if (text && saidMeanwhile.size < MOST_PASSING) saidMeanwhile.add(text);
      }
    }
  }
}

const sights = {
  // A toast may have come and gone by the time that the view has settled.
  watchSayings() {
    saidMeanwhile.clear();
    sayingWatcher ??= new MutationObserver(noteSayings);
    sayingWatcher.observe(document, { subtree: true, childList: true, characterData: true });
    return {};
  },

  sight() {
    sayingWatcher?.disconnect();
    const said = [...saidMeanwhile];
    saidMeanwhile.clear();
    return { styling: digestOfVisible(stylesOf), marks: digestOfVisible(marksOf), said };
  },

  // The gap within a double click, in frames, so that a busy machine gives the view no less time.
  async shortGap() {
    for (let frame = 0; frame < 4; frame++) await nextFrame();
    return {};
  },
};
