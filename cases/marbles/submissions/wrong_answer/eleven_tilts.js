// Wrong: it tilts once more after the tenth tilt.
const [, width, ...lines] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
const board = lines.join("");
const columns = Number(width);

const roll = (cell, step) =>
  board[cell] === "O" || board[cell + step] === "#" ? cell : roll(cell + step, step);

function fewestTilts() {
  const queue = [[board.indexOf("R"), board.indexOf("B"), 0]];
  const seen = new Set();
  for (const [red, blue, tilts] of queue) {
    if (tilts > 10) break; // The mistake: this should be >=.
    if (seen.has(red * 100 + blue)) continue;
    seen.add(red * 100 + blue);
    for (const step of [-columns, columns, -1, 1]) {
      const stops = [roll(red, step), roll(blue, step)];
      if (board[stops[1]] === "O") continue;
      if (board[stops[0]] === "O") return tilts + 1;
      if (stops[0] === stops[1]) stops[red * step < blue * step ? 0 : 1] -= step;
      queue.push([...stops, tilts + 1]);
    }
  }
  return -1;
}

console.log(fewestTilts());
