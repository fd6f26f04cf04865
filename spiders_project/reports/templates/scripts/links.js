// The links between rows. A link is the number of a reference: a target, a kind and a text.
import { NO_ROW, contents, itemOf, numbersIn, remembered, runOf, valuesIn } from "./parts.js";
import { column, placesInOrder, urlOf } from "./rows.js";

/** Every row's links, one row after another. It stops short if some did not fit. */
const allLinks = remembered(() => {
  const links = new Uint32Array(numbersIn("links/ends")[contents.rows - 1]);
  let length = 0;
  for (let number = 0, some; (some = numbersIn(`links/${number}`)); number++) {
    links.set(some, length);
    length += some.length;
  }
  return links.subarray(0, length);
});

export const hasAllLinks = () => allLinks().length === numbersIn("links/ends")[contents.rows - 1];

/** `url` and `text` are undefined if they did not fit. */
export function describeLink(link) {
  const target = numbersIn("links/targets")[link];
  const [kind, nofollow] = valuesIn("links/kinds")[numbersIn("links/kind-numbers")[link]];
  const row = target === NO_ROW ? undefined : target;
  const url = row === undefined ? itemOf("links/urls", link) : urlOf(row);
  return { row, url, kind, nofollow, text: itemOf("links/texts", link) };
}

/** In page order, or undefined if they did not fit. */
export function linksFrom(row) {
  const [start, end] = runOf(numbersIn("links/ends"), row);
  return start < end && end > allLinks().length ? undefined : allLinks().subarray(start, end);
}

/** The other pages that refer to a row, directly or by a redirect: those that Inlinks counts. */
export function linksTo(row) {
  const links = allLinks();
  if (!links.length) return [];
  const [url, outcomes] = [urlOf(row), column("outcome")];
  const leadsHere = column("final_url").map(
    (end, at) => end === url && outcomes[at] === "redirect"
  );
  leadsHere[row] = true;
  const [kinds, kindNumbers] = [valuesIn("links/kinds"), numbersIn("links/kind-numbers")];
  const isWanted = numbersIn("links/targets").map(
    (target, link) =>
      target !== NO_ROW && leadsHere[target] && kinds[kindNumbers[link]][0] !== "alternate"
  );
  const [ends, places, found] = [numbersIn("links/ends"), placesInOrder(), []];
  for (let page = 0, at = 0; page < contents.rows; page++) {
    let entry;
    for (const end = Math.min(ends[page], links.length); at < end; at++) {
      if (!isWanted[links[at]] || page === row) continue;
      if (!entry) found.push((entry = { page, links: [] }));
      entry.links.push(links[at]);
    }
  }
  return found.sort((a, b) => places[a.page] - places[b.page]);
}
