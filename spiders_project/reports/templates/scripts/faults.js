// The findings' cases, and the rows that they touch.
import { NO_ROW, contents, itemOf, numbersIn, remembered, runOf, valuesIn } from "./parts.js";
import { placesInOrder, urlOf } from "./rows.js";

export const SEVERITIES = ["error", "warning", "notice"];
export const findingNamed = (key) => contents.findings.find((finding) => finding.key === key);

/** The findings that are neither a ranking nor ignored. */
export const faults = contents.findings.filter(
  (finding) => !finding.ignored && SEVERITIES.includes(finding.severity)
);

const partOf = (finding, name) => `finding/${finding.key}/${name}`;
export const rowsOfCases = (finding) => numbersIn(partOf(finding, "rows"));
export const referrersOf = (finding) => numbersIn(partOf(finding, "pages"));
const endsOf = (finding) => numbersIn(partOf(finding, "ends"));

/** Whether a case stands for its sources, which share a template, and is no link on them. */
export const isGroup = (finding, index) => numbersIn(partOf(finding, "groups"))[index] === 1;

/** The rows that have a finding themselves. */
export function* rowsWith(finding) {
  yield* rowsOfCases(finding);
  for (let index = 0; index < finding.cases; index++) {
    if (!isGroup(finding, index)) continue;
    yield* referrersOf(finding).subarray(...runOf(endsOf(finding), index));
  }
}

export function caseUrl(finding, index) {
  return valuesIn(partOf(finding, "urls"))[index] ?? urlOf(rowsOfCases(finding)[index]);
}

export const caseDetail = (finding, index) => itemOf(partOf(finding, "details"), index);

export function sourceText(finding, source) {
  return itemOf(partOf(finding, "texts"), numbersIn(partOf(finding, "text-numbers"))[source]);
}

/**
 * The pages that refer to a case, in URL order, each with its places in `referrersOf`; and how many
 * references are on pages that were left out.
 */
export function pagesOf(finding, index) {
  const [start, end] = runOf(endsOf(finding), index);
  const [referrers, places] = [referrersOf(finding), placesInOrder()];
  const pages = [];
  let unlisted = 0;
  for (let source = start, last; source < end; source++) {
    const page = referrers[source];
    if (page === NO_ROW) unlisted++;
    else if (last?.page === page) last.sources.push(source);
    else pages.push((last = { page, sources: [source] }));
  }
  return { pages: pages.sort((a, b) => places[a.page] - places[b.page]), unlisted };
}

/**
 * Calls `visit(row, index, source)` once for each case and page on which it is put right: its
 * referrers, or else its own URL. With `everywhere`, its own URL counts in either event.
 */
export function visitCases(finding, everywhere, visit) {
  const [rows, ends, pages] = [rowsOfCases(finding), endsOf(finding), referrersOf(finding)];
  for (let index = 0, source = 0; index < rows.length; index++) {
    const own = everywhere || source === ends[index] ? rows[index] : NO_ROW;
    if (own !== NO_ROW) visit(own, index);
    // A page that links twice, with two texts, comes twice in a row.
    for (let before = NO_ROW; source < ends[index]; source++) {
      const page = pages[source];
      if (page !== before && page !== own && page !== NO_ROW) visit(page, index, source);
      before = page;
    }
  }
}

export function countsByRow(findings, everywhere) {
  const counts = new Uint32Array(contents.rows);
  for (const finding of findings) visitCases(finding, everywhere, (row) => counts[row]++);
  return counts;
}

/** For each row, how many cases of a severity are about it or are found on it. */
export const faultCounts = remembered((severity) =>
  countsByRow(
    faults.filter((finding) => finding.severity === severity),
    true
  )
);

/** The cases of each of some rows, most severe first. */
export function casesByRow(rows, findings, everywhere) {
  const cases = new Map(rows.map((row) => [row, []]));
  const isWanted = new Uint8Array(contents.rows);
  for (const row of rows) isWanted[row] = 1;
  for (const finding of findings) {
    visitCases(finding, everywhere, (row, index, source) => {
      if (isWanted[row]) cases.get(row).push({ finding, index, source });
    });
  }
  return cases;
}
