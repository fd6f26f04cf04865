"use strict";
// The table of all URLs. Only one page of it is ever in the document, and only as text nodes.
const [URL_COLUMN, OUTCOME, STATUS, TITLE, TYPE] = [0, 1, 2, 3, 4];
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const rows = JSON.parse(byId("rows").textContent);
const site = document.body.dataset.site;
let shown = rows;
let start = 0;
let searchable;

function readable(url) {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}

function contentOf(value, column) {
  if (column === URL_COLUMN) {
    const text = readable(site && value.startsWith(site + "/") ? value.slice(site.length) : value);
    if (!/^(https?:\/\/|file:\/\/\/)/.test(value)) return text;
    return Object.assign(document.createElement("a"), { href: value, textContent: text });
  }
  if (column === OUTCOME) {
    const tag = { className: "tag " + value, textContent: value };
    return Object.assign(document.createElement("span"), tag);
  }
  return column > TYPE && value !== null ? value.toLocaleString("en") : String(value ?? "");
}

function draw() {
  const body = document.querySelector("tbody");
  const page = shown.slice(start, start + PAGE_SIZE);
  body.replaceChildren();
  for (const row of page) {
    const line = body.insertRow();
    row.forEach((value, column) => line.insertCell().append(contentOf(value, column)));
  }
  const [first, last, total] = [start + 1, start + page.length, shown.length].map((number) =>
    number.toLocaleString("en")
  );
  byId("range").textContent = page.length ? `${first}–${last} of ${total}` : "No URL matches.";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= shown.length;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [outcome, type] = [byId("outcome").value, byId("type").value];
  if (words.length && !searchable) {
    const textOf = (row) => [row[URL_COLUMN], readable(row[URL_COLUMN]), row[STATUS], row[TITLE]];
    searchable = new Map(rows.map((row) => [row, textOf(row).join(" ").toLowerCase()]));
  }
  shown = rows.filter(
    (row) =>
      (!outcome || row[OUTCOME] === outcome) &&
      (!type || row[TYPE] === type) &&
      words.every((word) => searchable.get(row).includes(word))
  );
  start = 0;
  draw();
}

function sortBy(heading, column) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  document.querySelectorAll("th").forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const keyOf = (value) => (column > TYPE ? value : String(value).toLowerCase());
  const isBlank = (value) => value === null || value === "";
  rows.sort(({ [column]: a }, { [column]: b }) => {
    if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b);
    return direction * ((keyOf(a) > keyOf(b)) - (keyOf(a) < keyOf(b)));
  });
  filter();
}

function turn(pages) {
  start += pages * PAGE_SIZE;
  draw();
}

for (const [id, column] of [["outcome", OUTCOME], ["type", TYPE]]) {
  const values = [...new Set(rows.map((row) => row[column]))].filter(Boolean).sort();
  values.forEach((value) => byId(id).add(new Option(value)));
  byId(id).addEventListener("change", filter);
}
byId("search").addEventListener("input", filter);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
document.querySelectorAll("th").forEach((heading, column) => {
  heading.addEventListener("click", () => sortBy(heading, column));
});
document.querySelectorAll(".first a").forEach((link) => {
  link.addEventListener("click", () => (byId(link.hash.slice(1)).open = true));
});
draw();
