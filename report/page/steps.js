// Opens the steps: all at once, or the one that a link leads to.
"use strict";

function unfold(button) {
  const open = button.textContent === "Open all";
  for (const step of document.querySelectorAll(".step")) step.open = open;
  button.textContent = open ? "Close all" : "Open all";
}

function follow(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target instanceof HTMLDetailsElement) target.open = true;
  return target;
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("#unfold")) unfold(target);
  if (!target.matches("a[href^='#']")) return;
  const place = follow(target.hash);
  // In a notebook's frame, the link would load the notebook itself.
  if (location.protocol === "about:") {
    event.preventDefault();
    place.scrollIntoView();
  }
});
follow(location.hash);
// The controls are hidden where scripts do not run.
document.documentElement.classList.add("live");
