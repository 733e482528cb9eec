// Text from the results reaches the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const dialog = document.querySelector("dialog");
const grids = document.querySelectorAll(".verdicts");
let evidence;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Wraps every second part in `tag`.
const alternate = (parts, tag) => parts.map((part, index) => (index % 2 ? make(tag, "", part) : part));

function drawLine({ side, number, parts, remark }) {
  const text = make("td", "", ...alternate(parts, "mark"), make("i", "quiet", remark));
  const tone = { expected: "good", got: "bad" }[side] ?? "";
  return make("tr", tone, make("td", "", side), make("td", "quiet", number ?? ""), text);
}

function drawFrame([caption, board]) {
  const pieces = alternate(board.split(/([^#.\s]+)/), "b");
  return make("figure", "", make("figcaption", "", caption), make("pre", "", ...pieces));
}

const drawPiece = {
  message: ({ headline, hints }) => [
    make("p", "", make("b", "", headline)),
    ...hints.map((hint) => make("p", "", "hint: " + hint)),
  ],
  code: ({ label, text }) => [make("h3", "", label), make("pre", "", text)],
  lines: ({ label, lines, cut }) => {
    const all = cut ? [...lines, { side: "", parts: [], remark: "…" }] : lines;
    return [make("h3", "", label), make("table", "lines", ...all.map(drawLine))];
  },
  play: ({ summary, frames }) => [
    make("h3", "", "explanation"),
    make("p", "", summary),
    make("div", "frames", ...frames.map(drawFrame)),
  ],
};

function show(opener) {
  evidence ??= JSON.parse(byId("evidence").textContent);
  const view = evidence.views[opener.dataset.view];
  const pieces = view.pieces.map((place) => evidence.pieces[place]);
  byId("view-title").textContent = view.title;
  byId("view").replaceChildren(
    make("p", "quiet", view.about),
    ...pieces.flatMap((piece) => drawPiece[piece.kind](piece)),
  );
  dialog.showModal();
}

// A grid is one stop for Tab; the arrow keys move that stop.
function moveStop(grid, cell) {
  grid.querySelector("[tabindex]")?.removeAttribute("tabindex");
  cell?.setAttribute("tabindex", "0");
}

const isShown = (element) => !element.hidden && !(byId("failures").checked && element.matches(".calm"));
const shownRows = (grid) => [...grid.tBodies[0].rows].filter(isShown);
const shownCells = (row) => [...row.cells].slice(1).filter(isShown);

function neighbour(grid, cell, key) {
  const [rows, cells] = [shownRows(grid), shownCells(cell.parentElement)];
  const within = (list, index) => list[Math.max(0, Math.min(list.length - 1, index))];
  const down = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15 }[key];
  const right = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
  if (down) return within(rows, rows.indexOf(cell.parentElement) + down).cells[cell.cellIndex];
  return right && within(cells, cells.indexOf(cell) + right);
}

function filter() {
  const wanted = byId("find").value.trim().toLowerCase();
  document.body.classList.toggle("failures-only", byId("failures").checked);
  for (const grid of grids) {
    for (const row of grid.tBodies[0].rows) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
    }
    const [first] = shownRows(grid);
    moveStop(grid, first && shownCells(first)[0]);
    grid.closest("section").querySelector(".nothing").hidden = Boolean(first);
  }
}

for (const grid of grids) {
  const focus = (cell) => {
    moveStop(grid, cell);
    cell.focus();
  };
  grid.addEventListener("click", ({ target }) => target.closest("td") && focus(target.closest("td")));
  grid.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = neighbour(grid, event.target, event.key);
    const opens = ["Enter", " "].includes(event.key) && event.target.dataset.view;
    if (next) focus(next);
    if (opens) show(event.target);
    if (next || opens) event.preventDefault();
  });
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-view]");
  if (opener) show(opener);
});
byId("close").addEventListener("click", () => dialog.close());
byId("failures").addEventListener("change", filter);
byId("find").addEventListener("input", filter);
filter();
