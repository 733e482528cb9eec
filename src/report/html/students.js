// Finding and opening a student on the class page.
const students = [...document.querySelectorAll(".student")];

function findStudents() {
  const words = wordsOf(byId("find-student").value);
  for (const student of students) student.hidden = !words.every((word) => fold(student.dataset.names).includes(word));
  const found = students.filter((student) => !student.hidden);
  if (found.length === 1) found[0].open = true;
  byId("nobody").hidden = found.length > 0;
}

function openStudent(at) {
  const student = students[at];
  if (!student) return;
  byId("find-student").value = "";
  byId("find-student").dispatchEvent(new Event("input"));
  student.open = true;
  student.querySelector("summary").focus();
  student.scrollIntoView({ block: "center" });
}

document.addEventListener("click", ({ target }) => openStudent(target.closest("[data-student]")?.dataset.student));
byId("students").addEventListener(
  "toggle",
  ({ target }) => {
    const at = students.indexOf(target);
    if (target.open && !target.querySelector(".decisions")) target.append(drawDecisions(at));
    if (!dialog.open) setAddress(target.open && "student", course.ids[at]);
  },
  true,
);
openers.student = (id) => openStudent(course.ids.indexOf(id));
byId("find-student").addEventListener("input", findStudents);
findStudents();
