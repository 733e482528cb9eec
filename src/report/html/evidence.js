// The dialog that shows a failure, a message or a source.

const dialog = document.querySelector("dialog");
let parsed;
const evidence = () => (parsed ??= JSON.parse(byId("evidence").textContent));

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
  source: ({ name, lines, cut }, marked) => {
    const line = (text, index) => ({ margin: `${index + 1}`, parts: [text], tone: index + 1 === marked ? "bad marked" : "" });
    return withCopyButton(name, drawLines(lines.map(line), cut), lines.join("\n") + "\n", cut ? "Copy this part" : "Copy");
  },
  file: ({ name, path }) => {
    // Any other kind of file might run a student's script.
    const opens = /\.(pdf|png|jpe?g|gif)$/i.test(name);
    const address = path.split("/").map(encodeURIComponent).join("/");
    const link = opens ? Object.assign(make("a", "", path), { href: address, target: "_blank" }) : path;
    return [make("h3", "", name), make("p", "", "It is no text. Its copy is ", link)];
  },
  links: ({ label, links }) => {
    const button = ([view, text]) => {
      const link = make("button", "link", text);
      link.dataset.view = view;
      return link;
    };
    return [make("h3", "", label), make("p", "members", links.map(button))];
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

function drawView(place) {
  const { about, pieces, sources, marked_line } = evidence().views[place];
  const draw = (at, marked) => drawPiece[evidence().pieces[at].kind](evidence().pieces[at], marked);
  const own = make("div", "", make("p", "quiet", about), pieces.flatMap((at) => draw(at)));
  if (!sources) return own;
  return make("div", "beside", own, make("div", "sources", sources.flatMap((at, index) => draw(at, index === 0 && marked_line))));
}

// Scrolls only the sources, so that the failure stays in sight.
function showMarkedLine(within) {
  const line = within.querySelector(".marked");
  if (line) line.closest(".sources").scrollTop = line.getBoundingClientRect().top - line.closest(".sources").getBoundingClientRect().top - 120;
}

const addressOf = (view) => view.address ?? `${view.title}, ${view.about}`;

function show(place) {
  const view = evidence().views[place];
  byId("view-title").textContent = view.title;
  byId("view").replaceChildren(drawView(place));
  dialog.classList.toggle("wide", Boolean(view.sources));
  if (!dialog.open) dialog.showModal();
  // Keys scroll what has the focus.
  byId("view").focus();
  byId("view").scrollTop = 0;
  showMarkedLine(dialog);
  setAddress("case", addressOf(view));
}

openers.case = (address) => {
  const place = evidence().views.findIndex((view) => addressOf(view) === address);
  if (place >= 0) show(place);
};
dialog.addEventListener("close", () => dialog.open || setAddress());

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-view]");
  if (opener) show(opener.dataset.view);
});
byId("close").addEventListener("click", () => dialog.close());
