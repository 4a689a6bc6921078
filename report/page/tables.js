// Sorts, filters, copies and lays out the tables. Each holds all its rows as JSON, and shows some.
/* global copyText, download, confirmOn */
"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const phone = matchMedia("(max-width: 700px)");
// What fits on A4 or Letter, in pixels.
const PAPER_WIDTH = 680;
const [LEAST_SCALE, LEAST_SCALE_ON_PAPER] = [0.76, 0.6];
// Small type is a little wider than its scale says.
const SLACK = 1.03;
// From this scale, there is room for wider gaps between the columns.
const ROOMY = 1.35;
const [MOST_PRINTED_ROWS, MOST_PRINTED_ENTRIES] = [300, 1000];

// An entry is text, or its rounded text and its exact one.
const shown = (entry) => (Array.isArray(entry) ? entry[0] : entry);
const exact = (entry) => (Array.isArray(entry) ? entry[1] : entry);

class ResultTable {
  constructor(box) {
    this.box = box;
    this.data = JSON.parse(box.querySelector("script").textContent);
    this.element = box.querySelector("table");
    this.headings = [...this.element.tHead.rows[0].cells];
    this.order = [...this.data.rows.keys()];
    this.words = [];
    this.isUnfolded = false;
    this.isPrinting = false;
    this.isList = false;
    this.needed = 0;
    this.draw();
    box.addEventListener("click", ({ target }) => this[target.dataset.action]?.(target));
    box.addEventListener("input", ({ target }) => this.filter(target.value));
    box.closest("details")?.addEventListener("toggle", () => this.fit());
    new ResizeObserver(() => requestAnimationFrame(() => this.isPrinting || this.fit())).observe(box);
  }

  // The positions of the rows that pass the filter, in the chosen order.
  matches() {
    return this.order.filter((row) => {
      const text = this.data.rows[row].map(shown).join(" ").toLowerCase();
      return this.words.every((word) => text.includes(word));
    });
  }

  // How many rows it shows until it is unfolded. Those of a list are much higher.
  first() {
    const { first, isWhole, columns } = this.data;
    const holding = (entries) => Math.max(5, Math.floor(entries / columns.length));
    if (!isWhole) return first;
    if (this.isPrinting && this.box.closest("article")) return this.isList ? holding(MOST_PRINTED_ENTRIES) : MOST_PRINTED_ROWS;
    return this.isList ? Math.min(first, holding(80)) : first;
  }

  draw() {
    const [matches, most] = [this.matches(), this.isUnfolded ? Infinity : this.first()];
    const rows = matches.slice(0, most);
    // In a list, equal widths keep an entry at the same place in every row.
    const widths = this.headings.map((_, at) => Math.max(...rows.map((row) => shown(this.data.rows[row][at]).length)));
    this.element.tBodies[0].replaceChildren(...rows.map((row) => this.row(row, widths)));
    const extent = this.box.querySelector(".extent");
    const [status, button] = extent.children;
    const all = this.data.rows.length;
    const isCut = most < matches.length;
    if (this.words.length === 0) status.textContent = `${isCut ? `The first ${most} of` : "All"} ${all} rows.`;
    else status.textContent = `${matches.length} of ${all} rows match.${isCut ? ` The first ${most} are shown.` : ""}`;
    button.hidden = matches.length <= this.first();
    extent.hidden = button.hidden && this.words.length === 0;
    button.textContent = this.isUnfolded ? "Show fewer" : "Show all";
  }

  row(position, widths) {
    const row = document.createElement("tr");
    this.data.rows[position].forEach((entry, column) => {
      const [cell, heading, text] = [row.insertCell(), this.headings[column], shown(entry)];
      const isBold = this.data.bold[position]?.includes(column) && text !== "";
      cell.className = text.length > 30 ? "long" : heading.className;
      cell.dataset.label = heading.textContent;
      if (this.isList) cell.style.setProperty("--letters", widths[column]);
      cell.append(isBold ? Object.assign(document.createElement("b"), { textContent: text }) : text);
    });
    return row;
  }

  // A table that is too wide shrinks. If that would be too much, each row becomes a block of labelled
  // entries, except on a wide screen, where many rows are better scrolled.
  fit() {
    if (this.box.closest("details:not([open])")) return;
    const { style } = this.element;
    this.box.classList.remove("stacked");
    this.box.classList.add("tight");
    [style.width, style.zoom] = ["min-content", ""];
    // It never falls, since a list shows fewer rows, which alone might fit as a table again.
    this.needed = Math.max(this.needed, this.element.offsetWidth * SLACK);
    const scale = (this.isPrinting ? PAPER_WIDTH : this.box.clientWidth) / this.needed;
    const isTooWide = scale < (this.isPrinting ? LEAST_SCALE_ON_PAPER : LEAST_SCALE);
    const wasList = this.isList;
    this.isList = isTooWide && (this.isPrinting || phone.matches || this.data.rows.length <= 5);
    [style.width, style.zoom] = ["", isTooWide || scale >= 1 ? "" : scale];
    this.box.classList.toggle("tight", scale < ROOMY);
    this.box.classList.toggle("stacked", this.isList);
    if (this.isList !== wasList) this.draw();
  }

  print(isPrinting) {
    this.isPrinting = isPrinting;
    this.draw();
    this.fit();
  }

  sort(button) {
    const heading = button.parentNode;
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const isNumeric = heading.classList.contains("n");
    const keys = this.data.rows.map(({ [heading.cellIndex]: entry }) =>
      isNumeric ? parseFloat(exact(entry).replace(/^['<]+/, "").replace("inf", "Infinity")) : shown(entry),
    );
    const compare = isNumeric ? (a, b) => (a > b) - (a < b) : collator.compare;
    // Empty entries stay last in both directions.
    const isEmpty = (key) => key === "" || Number.isNaN(key);
    this.order.sort((a, b) => isEmpty(keys[a]) - isEmpty(keys[b]) || sign * compare(keys[a], keys[b]));
    this.draw();
    this.fit();
  }

  filter(text) {
    this.words = text.toLowerCase().split(/\s+/).filter(Boolean);
    this.draw();
  }

  more() {
    this.isUnfolded = !this.isUnfolded;
    this.draw();
  }

  // The rows that pass the filter, with every digit. A table with holes behind it says so in each.
  text(separator) {
    const { columns, rows, status } = this.data;
    const lines = this.matches().map((row) => [...rows[row].map(exact), ...(status ? [status] : [])]);
    // A spreadsheet may also split at a semicolon, and must find no formula behind one.
    const field = (text) => (/[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const heading = status ? [...columns, "status"] : columns;
    return [heading, ...lines].map((line) => `${line.map(field).join(separator)}\n`).join("");
  }

  extent() {
    const [count, all] = [this.matches().length, this.data.rows.length];
    return count < all ? `${count} of ${all} rows` : `${count} row${count === 1 ? "" : "s"}`;
  }

  async copy(button) {
    confirmOn(button, (await copyText(this.text("\t"))) ? `Copied ${this.extent()}` : "The browser refused");
  }

  csv(button) {
    const ending = this.matches().length < this.data.rows.length ? "-filtered.csv" : ".csv";
    // The byte order mark tells a spreadsheet that it is UTF-8.
    download(this.data.file + ending, new Blob(["\ufeff", this.text(",")], { type: "text/csv" }));
    confirmOn(button, `Saved ${this.extent()}`);
  }
}

const tables = [...document.querySelectorAll(".table")].map((box) => new ResultTable(box));

addEventListener("beforeprint", () => tables.forEach((table) => table.print(true)));
addEventListener("afterprint", () => tables.forEach((table) => table.print(false)));
