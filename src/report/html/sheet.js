// The sheet of adjustments: its earlier rows, and the teacher's edits until `grade` has read them.
const course = JSON.parse(byId("decisions").textContent);
const COLUMNS = ["id", "exercise", "score", "add", "due", "comment"];
// This column ties a comment to its mistake. `grade` overlooks it.
const MISTAKE = "#mistake";
const STORE = `casejudge ${location.pathname}`;

// A field is a student's id, an exercise and a column, or else a mistake's id alone.
const keyOf = (...field) => JSON.stringify(field);
// The row that each field stands in, which is the first that fills it.
const holders = new Map();
for (const row of course.sheet) {
  const own = (column) => keyOf(course.ids[row.student], row.cells.exercise ?? "", column);
  const keys = row.cells[MISTAKE] ? [keyOf(row.cells[MISTAKE])] : ["score", "add", "comment"].filter((column) => row.cells[column]).map(own);
  for (const key of keys) if (row.student !== null && !holders.has(key)) holders.set(key, row);
}
const earlier = (key) => holders.get(key)?.cells[JSON.parse(key)[2] ?? "comment"] ?? "";

// Each edit has its `value`, the one that it was `saved` with, and the `base` that it changed.
let edits = new Map();
let isStored = true;

function loadEdits() {
  let stored = [];
  try {
    stored = JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {
    isStored = false;
  }
  // An edit is over once it has been graded, or the sheet has been changed by other means.
  const isOpen = ([key, { value, base, saved }]) => value !== earlier(key) && [base, saved].includes(earlier(key));
  edits = new Map(stored.filter(isOpen).map(([key, edit]) => [key, { ...edit, base: earlier(key) }]));
}

function storeEdits() {
  try {
    localStorage.setItem(STORE, JSON.stringify([...edits]));
  } catch {
    isStored = false;
  }
}

const valueOf = (key) => edits.get(key)?.value ?? earlier(key);
const unsaved = () => [...edits.values()].filter(({ value, base, saved }) => value !== (saved ?? base));
const isPoints = (key) => ["score", "add"].includes(JSON.parse(key)[2]);

function isValid(key, value) {
  const number = JSON.parse(key)[2] === "add" ? /^-?\d+(\.\d+)?$/ : /^\d+(\.\d+)?$/;
  const [, name, column] = JSON.parse(key);
  const most = course.exercises.reduce((sum, own) => sum + (name && own.name !== name ? 0 : own.most), 0);
  const isOver = column === "score" && Number(value) > most + 1e-9 && value !== earlier(key);
  return value === "" || !isPoints(key) || (number.test(value) && !isOver);
}

function edit(key, typed) {
  const plain = typed.trim().replace(",", ".").replace("−", "-").replace(/^\+/, "");
  const value = isPoints(key) ? (/^-?(\d+\.?\d*|\.\d+)$/.test(plain) ? `${Number(plain)}` : plain) : typed.trim();
  edits.set(key, { ...edits.get(key), value, base: earlier(key) });
  storeEdits();
}

function rowsToSave() {
  const rows = new Map(course.sheet.map((row) => [row, { ...row.cells }]));
  const known = new Set(course.ids);
  for (const [key, { value }] of edits) {
    const [id, exercise, column] = JSON.parse(key);
    if (!column || !known.has(id)) continue;
    const row = holders.get(key) ?? keyOf(id, exercise);
    rows.set(row, { id, exercise, ...rows.get(row), [column]: value });
  }
  // A mistake's comment goes to those who have that mistake now. One that nobody has any more is kept as it is.
  const current = new Set(course.mistakes.map(([id]) => id));
  const all = [...rows.values()].filter((cells) => !current.has(cells[MISTAKE]));
  for (const [id, exercise, students] of course.mistakes) {
    const cells = { exercise: course.exercises.length > 1 ? exercise : "", comment: valueOf(keyOf(id)), [MISTAKE]: id };
    if (cells.comment) for (const at of students) all.push({ id: course.ids[at], ...cells });
  }
  return all.filter((cells) => Object.entries(cells).some(([column, cell]) => cell && !["id", "exercise"].includes(column)));
}

// A spreadsheet would run what looks like a formula, also after a semicolon. `grade` takes the apostrophe off again.
const asText = (cell) => cell.split(";").map((part) => (/^[\s"]*[=+\-@＝＋－＠]/.test(part) ? `'${part}` : part)).join(";");

function sheetAsCsv() {
  const rows = rowsToSave();
  const columns = [...new Set([...COLUMNS, ...rows.flatMap(Object.keys)])];
  const isNumber = (column, cell) => ["score", "add"].includes(column) && Number.isFinite(Number(cell));
  const quoted = (column, cell = "") => (isNumber(column, cell) || !cell ? cell : `"${asText(cell).replaceAll('"', '""')}"`);
  const lines = [columns.map((column) => quoted("", column)), ...rows.map((cells) => columns.map((column) => quoted(column, cells[column])))];
  // Without the byte order mark, Excel reads it in a legacy encoding.
  return `\ufeff${lines.map((line) => line.join(",") + "\r\n").join("")}`;
}

loadEdits();
