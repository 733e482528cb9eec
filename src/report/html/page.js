// Text from the results reaches the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const dialog = document.querySelector("dialog");
const grids = document.querySelectorAll(".verdicts");
const students = [...document.querySelectorAll(".student")];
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

// These letters do not come apart into a plain one and an accent.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", "’": "'" };
const fold = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/./gu, (it) => PLAIN[it] ?? it);

function filter() {
  const words = fold(byId("find").value).split(/[\s,]+/);
  const matches = (text) => words.every((word) => !word || fold(text).includes(word));
  for (const student of students) student.hidden = !matches(student.dataset.names);
  const found = students.filter((student) => !student.hidden);
  if (found.length === 1) found[0].open = true;
  byId("nobody")?.toggleAttribute("hidden", found.length > 0);
  document.body.classList.toggle("failures-only", byId("failures").checked);
  for (const grid of grids) {
    // In a small class the rows are cases, which a student's name must not hide.
    const isSearched = students.length === 0 || grid.matches(".dense");
    for (const row of grid.tBodies[0].rows) row.hidden = isSearched && !matches(row.cells[0].textContent);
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
  const student = students[target.closest("[data-student]")?.dataset.student];
  if (student) {
    byId("find").value = "";
    filter();
    student.open = true;
    student.querySelector("summary").focus();
    student.scrollIntoView({ block: "center" });
  }
});
byId("close").addEventListener("click", () => dialog.close());
byId("failures").addEventListener("change", filter);
byId("find").addEventListener("input", filter);
filter();
