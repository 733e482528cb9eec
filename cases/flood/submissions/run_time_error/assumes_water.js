// Crashes: it takes for granted that every board has water.
const [, columns, ...rows] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
// A rock between the rows keeps a step from wrapping into the next row.
const text = rows.join("X");
const width = Number(columns) + 1;
const board = [...text];

// The mistake: where nothing matches, match gives null and not an empty list.
let last = -1;
const queue = text.match(/\*/g).map(() => [(last = text.indexOf("*", last + 1)), 0]);
queue.push([text.indexOf("S"), 0]);

let answer = "KAKTUS";
for (const [cell, minute] of queue) {
  const beside = [cell - width, cell + width, cell - 1, cell + 1];
  if (board[cell] === "S" && beside.includes(text.indexOf("D"))) {
    answer = minute + 1;
    break;
  }
  for (const next of beside.filter((next) => board[next] === ".")) {
    board[next] = board[cell];
    queue.push([next, minute + 1]);
  }
}
console.log(answer);
