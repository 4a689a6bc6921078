"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = header.classList.contains("n") ? (a, b) => a - b : collator.compare;
  const text = (row) => row.cells[header.cellIndex].textContent;
  // Empty entries stay last in both directions.
  const order = (a, b) => (a === "") - (b === "") || sign * compare(a, b);
  body.append(...[...body.rows].sort((a, b) => order(text(a), text(b))));
}

function filter(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const row of input.parentNode.querySelectorAll("tbody tr")) {
    const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
}

function unfold(button) {
  const open = button.textContent === "Open all";
  for (const step of document.querySelectorAll("details")) step.open = open;
  button.textContent = open ? "Close all" : "Open all";
}

function openStep(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("th button")) sortBy(target.parentNode);
  else if (target.matches("#unfold")) unfold(target);
  else if (target.matches("a")) openStep(target.hash);
});
document.addEventListener("input", ({ target }) => filter(target));
openStep(location.hash);
