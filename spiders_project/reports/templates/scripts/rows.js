// The rows, column by column. A row is known by its number.
import { contents, numbersIn, remembered, valuesIn } from "./parts.js";

export const column = remembered((name) => {
  const stored = contents.columns.find((each) => each.name === name);
  if (!stored) return new Array(contents.rows).fill(null);
  const values = valuesIn(stored.part);
  if (stored.type !== "url" || name === "url") return values;
  const urls = column("url");
  return values.map((value) => (typeof value === "number" ? urls[value] : value));
});

export const urlOf = (row) => column("url")[row];

const rowsByUrl = remembered(() => {
  const rows = new Map();
  column("url").forEach((url, row) => rows.set(url, row));
  return rows;
});

/** The row of a URL, whatever its fragment. */
export const rowOf = (url) => rowsByUrl().get(url) ?? rowsByUrl().get(url.split("#")[0]);

/** Every row: those in trouble first, then pages, and otherwise by URL. */
export const usualOrder = () => numbersIn("order");

export const placesInOrder = remembered(() => {
  const places = new Uint32Array(contents.rows);
  usualOrder().forEach((row, place) => (places[row] = place));
  return places;
});
