// Finding and opening a student on the class page.

const students = [...document.querySelectorAll(".student")];

function findStudents() {
  const words = wordsOf(byId("find-student").value);
  for (const student of students) {
    const names = fold(student.dataset.names);
    student.hidden = !words.every((word) => names.includes(word));
  }
  const found = students.filter((student) => !student.hidden);
  if (found.length === 1) found[0].open = true;
  byId("nobody").hidden = found.length > 0;
}

document.addEventListener("click", ({ target }) => {
  const student = students[target.closest("[data-student]")?.dataset.student];
  if (!student) return;
  byId("find-student").value = "";
  findStudents();
  student.open = true;
  student.querySelector("summary").focus();
  student.scrollIntoView({ block: "center" });
});
byId("find-student").addEventListener("input", findStudents);
findStudents();
