// The dialog that shows a failure, a message or a source.

const dialog = document.querySelector("dialog");
let evidence;

// Wraps every second part in `tag`.
const alternate = (parts, tag) => parts.map((part, index) => (index % 2 ? make(tag, "", part) : part));

// The style sheet draws margins and remarks from attributes, so that a selection leaves them out.
function drawLines(lines, cut) {
  const all = cut ? [...lines, { margin: "", parts: [], remark: "…" }] : lines;
  const draw = ({ margin, tone, parts, remark }) => {
    const aside = make("i", "quiet");
    aside.dataset.remark = remark ?? "";
    const line = make("span", tone ?? "", alternate(parts, "mark"), aside, "\n");
    line.dataset.margin = margin;
    return line;
  };
  const box = make("pre", "lines", all.map(draw));
  box.style.setProperty("--margin", `${all.reduce((most, it) => Math.max(most, it.margin.length), 1)}ch`);
  return box;
}

async function copy(text, box, button) {
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    // A page that is served without TLS has no clipboard.
    getSelection().selectAllChildren(box);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
}

function withCopyButton(label, box, text, caption = "Copy") {
  const button = make("button", "copy", caption);
  button.addEventListener("click", () => copy(text, box, button));
  return [make("h3", "", label, button), box];
}

function drawFrame([caption, board]) {
  const pieces = alternate(board.split(/([^#.\s]+)/), "b");
  return make("figure", "", make("figcaption", "", caption), make("pre", "", pieces));
}

const drawPiece = {
  message: ({ headline, hints }) => [
    make("p", "", make("b", "", headline)),
    ...hints.map((hint) => make("p", "hint", hint.startsWith("    ") ? hint : "hint: " + hint)),
  ],
  note: ({ text }) => [make("p", "quiet", text)],
  code: ({ label, text }) => withCopyButton(label, make("pre", "", text), text),
  excerpt: ({ label, first_line, lines, cut }) => {
    if (lines.length === 0) return [make("h3", "", label), make("p", "quiet", "(empty)")];
    const box = drawLines(lines.map((line, index) => ({ margin: `${first_line + index}`, parts: [line] })), cut);
    const isWhole = first_line === 1 && !cut && !lines.some((line) => line.includes("…"));
    return withCopyButton(label, box, lines.join("\n") + "\n", isWhole ? "Copy" : "Copy this part");
  },
  diff: ({ label, lines, cut }) => {
    const tones = { expected: "good", got: "bad" };
    const line = (it) => ({ ...it, margin: `${it.side} ${it.number ?? ""}`, tone: tones[it.side] });
    return [make("h3", "", label), drawLines(lines.map(line), cut)];
  },
  play: ({ summary, frames }) => [
    make("h3", "", "explanation"),
    make("p", "", summary),
    make("div", "frames", frames.map(drawFrame)),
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
  byId("view").scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-view]");
  if (opener) show(opener);
});
byId("close").addEventListener("click", () => dialog.close());
