// The controls with which a teacher comments on mistakes, gives marks and saves them.
const students = [...document.querySelectorAll(".student")];

function drawField(caption, key) {
  const control = make(isPoints(key) ? "input" : "textarea", "");
  Object.assign(control, { value: valueOf(key), inputMode: isPoints(key) ? "decimal" : "text", rows: 1 }).dataset.key = key;
  control.setAttribute("aria-invalid", !isValid(key, valueOf(key)));
  return make("label", "", caption, control);
}

// `exercise` is none for the total.
function drawForm(student, exercise) {
  const name = course.exercises.length > 1 ? (exercise?.name ?? "") : "";
  const most = exercise?.most ?? course.exercises.reduce((sum, { most }) => sum + most, 0);
  const key = (column) => keyOf(course.ids[student], name, column);
  // With one exercise, its mark is still to bear any late penalty, which a total's would not.
  const score = exercise ? keyOf(course.ids[student], exercise.name, "score") : key("score");
  const mark = earlier(key("score")) ? key("score") : score;
  return make("div", "form", drawField(`Mark out of ${most}`, mark), drawField("Add points", key("add")), drawField("Comment", key("comment")));
}

function drawDecisions(student) {
  const parts = course.exercises.length > 1 ? [...course.exercises, null] : course.exercises;
  const heading = (exercise) => (parts.length > 1 ? [make("h3", "", exercise?.name ?? "the total")] : []);
  return make("div", "decisions", parts.flatMap((exercise) => [...heading(exercise), drawForm(student, exercise)]));
}

function complain(key, { value }) {
  const [id, exercise, column] = JSON.parse(key);
  const who = students[course.ids.indexOf(id)]?.querySelector(".name").textContent ?? id;
  const wanted = column === "add" ? "a number" : "a mark from 0 to the maximum; a bonus goes under Add points";
  return `${[who, exercise].filter(Boolean).join(", ")}: ${value} is not ${wanted}.`;
}

function showProgress() {
  const wrong = [...edits].find(([key, { value }]) => !isValid(key, value));
  const open = unsaved().length;
  const state = open ? `${open} unsaved ${open > 1 ? "changes" : "change"}` : "Saved.";
  byId("saving").hidden = edits.size === 0;
  byId("saving").querySelector("[role=status]").textContent = wrong ? complain(...wrong) : state;
  byId("save").disabled = Boolean(wrong);
  byId("then").hidden = open > 0;
}

function showEdits(except) {
  for (const control of document.querySelectorAll("[data-key]")) {
    const { key } = control.dataset;
    if (control !== except) control.value = valueOf(key);
    control.setAttribute("aria-invalid", !isValid(key, valueOf(key)));
  }
  showProgress();
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.key) return;
  edit(target.dataset.key, target.value);
  showEdits(target);
});

// The page may be open twice.
addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  loadEdits();
  showEdits();
});
addEventListener("beforeunload", (event) => !isStored && unsaved().length > 0 && event.preventDefault());

byId("save").addEventListener("click", () => {
  const file = URL.createObjectURL(new Blob([sheetAsCsv()], { type: "text/csv" }));
  Object.assign(make("a", ""), { href: file, download: "adjustments.csv" }).click();
  for (const one of edits.values()) one.saved = one.value;
  storeEdits();
  showProgress();
});

function fillMistake(mistake) {
  if (!mistake.open || mistake.querySelector(".form")) return;
  const [id, , members] = course.mistakes[mistake.dataset.mistake];
  const caption = members.length > 1 ? `Comment for all ${members.length}` : "Comment";
  const title = evidence().views[mistake.dataset.example].title;
  mistake.append(make("div", "form", drawField(caption, keyOf(id))), make("div", "example", make("h3", "", title), drawView(mistake.dataset.example)));
  showMarkedLine(mistake);
}

document.addEventListener("toggle", ({ target }) => target.matches(".mistake") && fillMistake(target), true);

function stepThrough(section) {
  const exercise = course.exercises[section.dataset.exercise];
  const everyone = [...course.ids.keys()];
  const isMarked = (student) => [exercise.name, ""].some((name) => valueOf(keyOf(course.ids[student], name, "score")));
  const count = () => (section.querySelector("[role=status]").textContent = `${everyone.filter(isMarked).length} of ${everyone.length} marked`);
  let current;
  const go = (student) => {
    current = (student + everyone.length) % everyone.length;
    section.querySelector(".who").textContent = `${current + 1}. ${students[current].querySelector(".name").textContent}`;
    section.querySelector(".form").replaceWith(drawForm(current, exercise));
    const files = exercise.files[current].map(drawView);
    section.querySelector(".files").replaceChildren(...(files.length ? files : [make("p", "quiet", "No file was handed in.")]));
    count();
  };
  const step = (student) => {
    go(student);
    section.querySelector("input").focus();
  };
  const nextUnmarked = (from) => everyone.map((at) => (at + from) % everyone.length).find((student) => !isMarked(student)) ?? from;
  section.querySelector(".previous").addEventListener("click", () => step(current - 1));
  section.querySelector(".next").addEventListener("click", () => step(current + 1));
  section.querySelector(".unmarked").addEventListener("click", () => step(nextUnmarked(current + 1)));
  section.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("input") && step(current + 1));
  document.addEventListener("input", count);
  // Reading the files takes a moment in a large class, so the page shows first.
  if (everyone.length) requestAnimationFrame(() => setTimeout(() => go(nextUnmarked(0))));
}

document.querySelectorAll(".manual").forEach(stepThrough);
showProgress();
