// Which rows and columns the table's address asks for, and in what order.
import { SEVERITIES, faultCounts, findingNamed, referrersOf, rowsWith } from "./faults.js";
import { contents, remembered } from "./parts.js";
import { column, usualOrder } from "./rows.js";
import { readable, wordsOf } from "./wording.js";

const FAULT_COLUMNS = SEVERITIES.map((severity) => ({
  name: `${severity}s`,
  label: `${severity[0].toUpperCase()}${severity.slice(1)}s`,
  type: "number",
  severity,
}));
export const COLUMNS = [...contents.columns, ...FAULT_COLUMNS];
export const columnNamed = (name) => COLUMNS.find((each) => each.name === name);

const USUAL_COLUMNS = [
  ..."url outcome result title content_type depth inlinks errors warnings".split(" "),
  ...COLUMNS.map(({ name }) => name).filter((name) => name.startsWith("column.")),
];

export function valuesOf(name) {
  const severity = columnNamed(name)?.severity;
  return severity ? faultCounts(severity) : column(name);
}

export function chosenColumns(params) {
  const names = params.has("show") ? ["url", ...params.getAll("show")] : USUAL_COLUMNS;
  return [...new Set(names)].map(columnNamed).filter(Boolean);
}

const searchable = remembered((name) => {
  const isUrl = columnNamed(name)?.type === "url";
  return column(name).map((text) => {
    const plain = isUrl && text ? readable(text) : text;
    return (plain === text ? text ?? "" : `${text} ${plain}`).toLowerCase();
  });
});

/** The URL, status and title are always searched, and so is any other text that is shown. */
export function searchedColumns(params) {
  const shown = chosenColumns(params).filter(({ type }) => type === "text" || type === "url");
  return [...new Set(["url", "result", "title", ...shown.map(({ name }) => name)])].map(searchable);
}

/** `none` asks for no value, and `2..5` or `2..` for a range of numbers. */
function valueTest(type, wanted) {
  if (wanted === "none") return (value) => value === null;
  if (type !== "number") return (value) => String(value) === wanted;
  const [low, high = low] = wanted.split("..");
  const [least, most] = [low ? Number(low) : -Infinity, high ? Number(high) : Infinity];
  return (value) => value !== null && value >= least && value <= most;
}

function membership(keys, rowsOf) {
  const isMember = new Uint8Array(contents.rows);
  for (const finding of keys.map(findingNamed).filter(Boolean)) {
    for (const row of rowsOf(finding)) if (row < contents.rows) isMember[row] = 1;
  }
  return (row) => isMember[row];
}

/** The names in an address that filter rows. Any other one is a column's. */
export const filterNames = (params) =>
  [...new Set(params.keys())].filter((name) => !["show", "sort", "from"].includes(name));

function rowTest(name, params) {
  const wanted = params.getAll(name);
  if (name === "finding") return membership(wanted, rowsWith);
  if (name === "on") return membership(wanted, referrersOf);
  if (name === "q") {
    const [words, texts] = [wordsOf(wanted.join(" ")), searchedColumns(params)];
    return (row) => words.every((word) => texts.some((each) => each[row].includes(word)));
  }
  if (name === "folder") {
    const urls = column("url");
    return (row) => wanted.some((folder) => urls[row].startsWith(folder));
  }
  const values = valuesOf(name);
  const tests = wanted.map((each) => valueTest(columnNamed(name)?.type, each));
  return (row) => tests.some((test) => test(values[row]));
}

/** `size`, or `-size` for the largest first. Rows with no value come last either way. */
const sortedRows = remembered((sort) => {
  const sorted = columnNamed(sort.replace(/^-/, ""));
  if (!sorted) return usualOrder();
  const [values, sign] = [valuesOf(sorted.name), sort.startsWith("-") ? -1 : 1];
  const isNumeric = sorted.type === "number" || sorted.type === "flag";
  const compare = isNumeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const [filled, blank] = [[], []];
  for (const row of usualOrder()) ((values[row] ?? "") === "" ? blank : filled).push(row);
  filled.sort((a, b) => (values[a] === values[b] ? 0 : sign * compare(values[a], values[b])));
  return Uint32Array.from(filled.concat(blank));
});

export function matchingRows(params) {
  const tests = filterNames(params).map((name) => rowTest(name, params));
  return tests.reduce((rows, test) => rows.filter(test), sortedRows(params.get("sort") ?? ""));
}
