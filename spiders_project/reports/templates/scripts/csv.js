// CSV that Excel opens correctly, and in which crawled text stays text.
const FORMULA_START = /^[=+\-@\t\r\n＝＋－＠]/;
const LONGEST_CELL = 32767;

function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = FORMULA_START.test(value) ? `'${value}` : value;
  return `"${text.slice(0, LONGEST_CELL).replaceAll('"', '""')}"`;
}

export function saveCsv(name, lines) {
  const pieces = ["\ufeff"];
  for (const cells of lines) pieces.push(`${cells.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob([pieces.join("")], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
