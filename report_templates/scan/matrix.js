// The matrix: a cell opens its finding in place, and the arrow keys move between cells.
"use strict";

function showFinding(link, profile) {
  const finding = document.getElementById(link.hash.slice(1)).cloneNode(true);
  finding.removeAttribute("id");
  const variants = [...finding.querySelectorAll("[data-profile]")];
  if (variants.some((variant) => variant.dataset.profile === profile)) {
    for (const variant of variants) variant.hidden = variant.dataset.profile !== profile;
  }
  for (const frames of finding.querySelectorAll(".frames")) frames.open = true;
  showCloser(finding);
}

// In the capture phase, ahead of the listener that would unfold and scroll to the link's target.
document.addEventListener(
  "click",
  (event) => {
    const link = event.target.closest("[data-cells] a, a[data-finding]");
    if (!link || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    event.stopPropagation();
    const column = () => link.closest("table").rows[0].cells[link.parentElement.cellIndex];
    showFinding(link, link.dataset.finding ?? column().textContent);
  },
  true,
);

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function neighbour(table, link, [down, across]) {
  let row = link.closest("tr").rowIndex;
  let column = link.parentElement.cellIndex;
  for (let cell; (cell = table.rows[(row += down)]?.cells[(column += across)]); ) {
    if (cell.querySelector("a")) return cell.querySelector("a");
  }
  return link;
}

// A table is one stop for the Tab key, not hundreds.
for (const table of document.querySelectorAll("[data-cells]")) {
  let stop = table.querySelector("a.fail") ?? table.querySelector("a");
  for (const link of table.querySelectorAll("a")) link.tabIndex = link === stop ? 0 : -1;
  table.addEventListener("focusin", (event) => {
    stop.tabIndex = -1;
    stop = event.target;
    stop.tabIndex = 0;
  });
  table.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    neighbour(table, event.target, STEPS[event.key]).focus();
  });
}
