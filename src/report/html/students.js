// Finding and opening a student on the class page.

// A student's details are drawn when they are first opened, which keeps a large class quick.
function unfold(student) {
  student.open = true;
  if (student.querySelector(".decisions")) return;
  const at = students.indexOf(student);
  const own = [...document.querySelectorAll(".mistake")].filter(({ dataset }) => course.mistakes[dataset.mistake][2].includes(at));
  const mistakes = own.map((mistake) => make("p", "", `Mistake of ${mistake.querySelector("summary").textContent}`));
  student.append(student.querySelector("template").content, ...mistakes, drawDecisions(at));
}

function findStudents() {
  const words = wordsOf(byId("find-student").value);
  for (const student of students) student.hidden = !words.every((word) => fold(student.dataset.names).includes(word));
  const found = students.filter((student) => !student.hidden);
  if (found.length === 1) unfold(found[0]);
  byId("nobody").hidden = found.length > 0;
}

function openStudent(at) {
  const student = students[at];
  if (!student) return;
  byId("find-student").value = "";
  byId("find-student").dispatchEvent(new Event("input"));
  unfold(student);
  student.querySelector("summary").focus();
  student.scrollIntoView({ block: "center" });
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-student]");
  if (!link) return;
  // Back then returns to the place of the link.
  history.pushState(history.state, "");
  openStudent(link.dataset.student);
});
byId("students").addEventListener(
  "toggle",
  ({ target }) => {
    const at = students.indexOf(target);
    if (target.open) unfold(target);
    if (!dialog.open) setAddress(target.open && "student", course.ids[at]);
  },
  true,
);
openers.student = (id) => openStudent(course.ids.indexOf(id));
byId("find-student").addEventListener("input", findStudents);
findStudents();
