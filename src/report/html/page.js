// What the page's scripts share. Text from the results reaches the page only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  // One by one, since a call cannot take very many arguments.
  for (const child of children.flat()) element.append(child);
  return element;
}

// These letters do not come apart into a plain one and an accent.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", "’": "'" };
const fold = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^ -~]/gu, (it) => PLAIN[it] ?? it);
const wordsOf = (text) => fold(text).split(/[\s,]+/).filter(Boolean);

// A browser leaves what has the focus where it is, even under a sticky heading.
document.addEventListener("focusin", ({ target }) => {
  const box = target.parentElement.closest(".scroll");
  if (!box || !target.matches(":focus-visible")) return;
  const name = target.closest("#rates tr, .verdicts tr")?.querySelector("th");
  box.style.scrollPaddingTop = `${box.querySelector("thead")?.offsetHeight ?? 0}px`;
  box.style.scrollPaddingLeft = `${name?.offsetWidth ?? 0}px`;
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

for (const element of document.querySelectorAll(".drawn")) element.hidden = false;

// A browser restores controls after the scripts have run, and tells nobody. So the page keeps them
// in its history entry itself.
for (const control of document.querySelectorAll("input[id]")) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control[property] = history.state?.[control.id] ?? control[property];
  control.addEventListener("input", () => history.replaceState({ ...history.state, [control.id]: control[property] }, ""));
}

// For each kind of thing that the address can name, what opens one by its name.
const openers = {};

function setAddress(kind, name) {
  history.replaceState(history.state, "", kind ? `#${new URLSearchParams({ [kind]: name })}` : location.pathname + location.search);
}

function followAddress() {
  for (const [kind, name] of new URLSearchParams(location.hash.slice(1))) {
    if (Object.hasOwn(openers, kind)) openers[kind](name);
  }
}

addEventListener("hashchange", followAddress);
