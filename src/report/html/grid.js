// The grids of verdicts: which cases and programs they show, and moving in them by keyboard.

// Up to this many programs get a column each; more get a row each.
const FEW_PROGRAMS = 8;
const ROWS_AT_ONCE = 1000;
const PROGRAMS_AT_ONCE = 100;
const CELLS_AT_ONCE = 20000;

const failed = (cell) => Number.isInteger(cell?.view);

// A word may be part of a case's name or of a program's, so "ann big" finds Ann's big cases.
function choose({ programs, cases }, query, failuresOnly) {
  const words = wordsOf(query);
  const lacking = programs.map(({ key }) => words.filter((word) => !key.includes(word)));
  const shown = new Set();
  const matches = cases.filter(({ key, cells }) => {
    const fits = (cell, index) => (!failuresOnly || failed(cell)) && lacking[index].every((word) => key.includes(word));
    return cells.filter((cell, index) => fits(cell, index) && shown.add(index)).length > 0;
  });
  return { matches, columns: [...shown].sort((a, b) => a - b) };
}

// A case of just that name leads, then new failures. If not all fit, the other failures follow.
function mostTelling(matches, columns, query, atOnce) {
  const exact = fold(query).trim();
  const rank = ({ key, cells }) => {
    const any = (test) => columns.some((index) => test(cells[index]));
    return [key === exact, any((cell) => cell?.new), matches.length > atOnce && any(failed), true].indexOf(true);
  };
  const ranks = [[], [], [], []];
  for (const found of matches) ranks[rank(found)].push(found);
  return ranks.flat();
}

function drawCell(cell, isDense) {
  if (cell === null) return make("td", "idle", "–");
  const { verdict, tone, remark } = typeof cell === "string" ? { verdict: "AC", tone: "good", remark: cell } : cell;
  const drawn = make("td", cell.new ? `${tone} new` : tone, verdict);
  const remarks = [cell.new && "new", remark].filter(Boolean).join(" · ");
  if (isDense) drawn.title = remarks;
  else drawn.append(make("small", "", " ", remarks));
  if (failed(cell)) drawn.dataset.view = cell.view;
  return drawn;
}

function drawHeading(name, scope) {
  return Object.assign(make("th", "", make("span", "", name)), { scope });
}

function drawGrid(grid) {
  const { table, section, programs } = grid;
  const query = byId("find").value;
  const { matches, columns: allColumns } = choose(grid, query, byId("failures").checked);
  const columns = allColumns.slice(0, PROGRAMS_AT_ONCE * grid.pages);
  const isDense = columns.length > FEW_PROGRAMS;
  const atOnce = Math.min(ROWS_AT_ONCE, Math.ceil(CELLS_AT_ONCE / Math.min(columns.length, PROGRAMS_AT_ONCE)));
  const cases = mostTelling(matches, allColumns, query, atOnce).slice(0, atOnce * grid.pages);
  const [caseNames, programNames] = [cases.map((it) => it.name), columns.map((at) => programs[at].name)];
  const [down, across] = isDense ? [programNames, caseNames] : [caseNames, programNames];
  const cell = (row, column) => (isDense ? cases[column].cells[columns[row]] : cases[row].cells[columns[column]]);
  const drawRow = (name, row) =>
    make("tr", "", drawHeading(name, "row"), across.map((_, column) => drawCell(cell(row, column), isDense)));
  const headings = [isDense ? table.dataset.who : "Case", ...across].map((name) => drawHeading(name, "col"));
  table.replaceChildren(make("thead", "", make("tr", "", headings)), make("tbody", "", down.map(drawRow)));
  table.classList.toggle("dense", isDense);
  table.style.setProperty("--columns", across.length);
  table.querySelector("td")?.setAttribute("tabindex", "0");
  table.parentElement.hidden = cases.length === 0;

  const share = (some, all, noun) => some.length < all.length && `${[some, all].map((list) => list.length.toLocaleString("en")).join(" of ")} ${noun}`;
  const shares = [share(columns, allColumns, `${table.dataset.who.toLowerCase()}s`), share(cases, matches, "cases")].filter(Boolean);
  const isCut = shares.length > 0;
  const cut = `${shares.join(" and ")} are shown${cases.length < matches.length ? ", failures first" : ""}. Find looks in all.`;
  section.querySelector("[role=status]").textContent = isCut ? cut : cases.length ? "" : "No case matches.";
  section.querySelector(".more").hidden = !isCut;
}

function neighbour(cell, key) {
  const [rows, cells] = [cell.closest("tbody").rows, cell.parentElement.cells];
  const within = (list, first, index) => list[Math.max(first, Math.min(list.length - 1, index))];
  const down = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15 }[key];
  const right = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
  if (down) return within(rows, 0, cell.parentElement.sectionRowIndex + down).cells[cell.cellIndex];
  return right && within(cells, 1, cell.cellIndex + right);
}

// A grid is one stop for Tab; the arrow keys move that stop.
function listenToKeys(table) {
  const focus = (cell) => {
    const old = table.querySelector("[tabindex]");
    cell.setAttribute("tabindex", "0");
    cell.focus({ preventScroll: true });
    if (old !== cell) old.removeAttribute("tabindex");
  };
  table.addEventListener("click", ({ target }) => target.closest("td") && focus(target.closest("td")));
  table.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = neighbour(event.target, event.key);
    const opens = ["Enter", " "].includes(event.key) && event.target.dataset.view;
    if (next) focus(next);
    if (opens) show(event.target.dataset.view);
    if (next || opens) event.preventDefault();
  });
}

const sections = document.querySelectorAll(".suite");
for (const [index, data] of JSON.parse(byId("grids").textContent).entries()) {
  const section = sections[index];
  const grid = {
    section,
    table: section.querySelector(".verdicts"),
    programs: data.programs.map((name) => ({ name, key: fold(name) })),
    cases: data.cases.map(([name, cells]) => ({ name, key: fold(name), cells })),
  };
  const drawPages = (pages) => drawGrid(Object.assign(grid, { pages }));
  listenToKeys(grid.table);
  section.querySelector(".more").addEventListener("click", () => drawPages(grid.pages + 1));
  byId("failures").addEventListener("change", () => drawPages(1));
  byId("find").addEventListener("input", () => drawPages(1));
  drawPages(1);
}
