// The findings: their list, each one in full, and all of them by the page to edit.
import {
  SEVERITIES,
  caseDetail,
  caseUrl,
  casesByRow,
  countsByRow,
  faults,
  isGroup,
  referrersOf,
  rowsOfCases,
  sourceText,
  pagesOf,
} from "./faults.js";
import { contents, itemOf } from "./parts.js";
import { addressOf } from "./route.js";
import { column, urlOf, usualOrder } from "./rows.js";
import {
  Choice,
  Export,
  Heading,
  Quoted,
  Search,
  Several,
  Tag,
  Url,
  html,
  paged,
  paper,
} from "./widgets.js";
import { counted, figure, readable, withoutSite, wordsOf } from "./wording.js";

const CASES_ON_A_PAGE = 50;
const SOURCES_ON_A_PAGE = 200;
const PAGES_ON_A_PAGE = 25;
const LINES_TO_SHARE = 200; // among a view's lists of referrers or of cases
const FEWEST_LINES = 5;
const PERMANENT = [301, 308];

const groupOf = (finding) => (finding.ignored ? "ignored" : finding.severity);
const Severity = ({ of }) => html`<${Tag} tone=${of.severity} label=${groupOf(of)} />`;

function linesForEach(count) {
  const lines = LINES_TO_SHARE * (paper.isPrinting ? 10 : 1);
  return Math.max(FEWEST_LINES, Math.floor(lines / count));
}

function searchFor(params) {
  const words = wordsOf(params.get("q"));
  return (textOf) => words.every((word) => textOf().toLowerCase().includes(word));
}

function Reach({ finding: { key, cases, noun, pages, pagesAddress } }) {
  const where = html` on <a href=${pagesAddress}>${counted(pages, "page")}</a>`;
  return html`<span class="reach">
    <a href=${addressOf(key)}>${counted(cases, noun)}</a>${pages > 0 && where}
  </span>`;
}

function Gaps() {
  const text = "Some things were not checked";
  return (
    document.getElementById("gaps") &&
    html`<p class="soft small"><a href="#overview">${text}</a>, so there may be more.</p>`
  );
}

export function FindingsView({ params }) {
  const wanted = params.get("severity");
  const findings = contents.findings.filter((each) => !wanted || groupOf(each) === wanted);
  const groups = [...new Set(contents.findings.map(groupOf))];
  const cases = findings.reduce((sum, each) => sum + each.cases, 0);
  return html`
    <${Heading}>Findings<//>
    <${Gaps} />
    <div class="controls">
      <span role="status">${counted(findings.length, "finding")}, ${counted(cases, "case")}</span>
      <span><${Choice} name="severity" label="Severity" all="Any severity"
        options=${groups.map((each) => [each, each])} /></span>
    </div>
    <ul class="card items" hidden=${!findings.length}>
      ${findings.map(
        (finding) => html`<li>
          <div class="headline">
            <${Severity} of=${finding} />
            <a class="name" href=${addressOf(finding.key)}>${finding.title}</a>
            <${Reach} finding=${finding} />
          </div>
          <p class="soft small">${finding.advice}</p>
        </li>`
      )}
    </ul>`;
}

/** Where a link to this row should point instead, if every redirect on the way is permanent. */
function newAddressOf(row) {
  if (column("outcome")[row] !== "redirect" || !column("final_status")[row]) return undefined;
  const isForGood = itemOf("details", row)?.redirects?.every((hop) =>
    PERMANENT.includes(hop.status)
  );
  return isForGood ? column("final_url")[row] : undefined;
}

function Detail({ finding, index, isLink }) {
  const detail = caseDetail(finding, index);
  const target = isLink && newAddressOf(rowsOfCases(finding)[index]);
  return html`
    ${detail && html`<p class="small"><bdi>${withoutSite(detail)}</bdi></p>`}
    ${target && html`<p class="small">Change the link to <${Url} url=${target} /></p>`}`;
}

function Referrer({ finding, page, sources }) {
  const texts = sources.map((source) => sourceText(finding, source)).filter(Boolean);
  const quoted = texts.map((text) => html`“<bdi>${text}</bdi>”`);
  return html`<li>on <${Url} url=${urlOf(page)} isListed />
    ${texts.length > 0 && html` as <${Several} items=${quoted} />`}</li>`;
}

function Case({ finding, index, most }) {
  const url = caseUrl(finding, index);
  const { pages, unlisted } = pagesOf(finding, index);
  const { shown, pager } = most
    ? { shown: pages.slice(0, most) }
    : paged(pages, SOURCES_ON_A_PAGE, "sources");
  const all = addressOf(finding.key, { case: url });
  return html`<li>
    ${!isGroup(finding, index) && html`<${Url} url=${url} />`}
    <${Detail} finding=${finding} index=${index} isLink=${pages.length > 0} />
    <ul class="sources small soft" hidden=${!pages.length && !unlisted}>
      ${shown.map((each) => html`<${Referrer} finding=${finding} ...${each} />`)}
      ${
        most > 0 &&
        pages.length > most &&
        html`<li><a href=${all}>Show all ${counted(pages.length, "page")}</a></li>`
      }
      ${unlisted > 0 && html`<li>and ${figure(unlisted)} on pages that this report leaves out</li>`}
    </ul>
    ${pager}
  </li>`;
}

const CASE_HEADER = ["finding", "severity", "url", "detail", "found_on", "anchor_text"];

function caseLine({ finding, index, source }) {
  const start = [
    finding.key,
    finding.severity,
    caseUrl(finding, index),
    caseDetail(finding, index),
  ];
  if (source === undefined) return [...start, null, null];
  return [...start, urlOf(referrersOf(finding)[source]), sourceText(finding, source)];
}

function* findingLines(finding, indexes) {
  yield CASE_HEADER;
  for (const index of indexes) {
    const sources = pagesOf(finding, index).pages.flatMap((each) => each.sources);
    for (const source of sources.length ? sources : [undefined]) {
      yield caseLine({ finding, index, source });
    }
  }
}

export function FindingView({ finding, params }) {
  const [only, matches] = [params.get("case"), searchFor(params)];
  const indexes = [...Array(finding.cases).keys()].filter(
    (index) =>
      (!only || caseUrl(finding, index) === only) &&
      matches(() => `${readable(caseUrl(finding, index))} ${caseDetail(finding, index) ?? ""}`)
  );
  const { shown, pager } = paged(indexes, CASES_ON_A_PAGE);
  const most = only ? 0 : linesForEach(shown.length);
  const some = indexes.length < finding.cases ? `${figure(indexes.length)} of ` : "";
  const key = { finding: finding.key };
  return html`
    <${Heading}>${finding.title}<//>
    <p><${Severity} of=${finding} /> ${finding.advice}</p>
    <div class="controls spaced">
      <span role="status">${some}<${Reach} finding=${finding} /></span>
      ${faults.includes(finding) && html`<a href=${addressOf("pages", key)}>By page to edit</a>`}
      <a href=${addressOf("table", key)}>In the table</a>
    </div>
    <div class="controls">
      <${Search} label="Search these URLs" />
      <${Export} name="${finding.key}.csv" lines=${() => findingLines(finding, indexes)} />
    </div>
    <ul class="card items" hidden=${!shown.length}>
      ${shown.map((index) => html`<${Case} finding=${finding} index=${index} most=${most} />`)}
    </ul>
    ${pager}`;
}

/** One case, as seen from a page that it is about or is found on. */
export function CaseOnPage({ finding, index, source, row }) {
  const url = caseUrl(finding, index);
  const isLink = source !== undefined;
  return html`<li class="case">
    <${Severity} of=${finding} />
    <div>
      <a class="name" href=${addressOf(finding.key)} title=${finding.advice}>${finding.title}</a>
      ${url !== urlOf(row) && !isGroup(finding, index) && html`: <${Url} url=${url} />`}
      ${isLink && html`<${Quoted} text=${sourceText(finding, source)} />`}
      <${Detail} finding=${finding} index=${index} isLink=${isLink} />
    </div>
  </li>`;
}

function* pageLines(rows, findings) {
  yield ["page_to_edit", ...CASE_HEADER];
  for (const [row, cases] of casesByRow(rows, findings, false)) {
    for (const each of cases) yield [urlOf(row), ...caseLine(each)];
  }
}

function PageToEdit({ row, cases, most }) {
  const rest = cases.length - most;
  return html`<li>
    <b><${Url} url=${urlOf(row)} isListed /></b> <bdi class="soft small">${
    column("title")[row]
  }</bdi>
    <ul class="small">
      ${cases.slice(0, most).map((each) => html`<${CaseOnPage} ...${each} row=${row} />`)}
      ${
        rest > 0 &&
        html`<li><a href=${addressOf("url", { u: urlOf(row) })}>and ${figure(rest)} more</a></li>`
      }
    </ul>
  </li>`;
}

export function PagesView({ params }) {
  const [key, severity, matches] = [
    params.get("finding"),
    params.get("severity"),
    searchFor(params),
  ];
  const findings = faults.filter(
    (each) => (!key || each.key === key) && (!severity || each.severity === severity)
  );
  const [errors, warnings, notices] = SEVERITIES.map((wanted) =>
    countsByRow(
      findings.filter((each) => each.severity === wanted),
      false
    )
  );
  const rows = Array.from(usualOrder())
    .filter((row) => errors[row] + warnings[row] + notices[row] > 0)
    .filter((row) => matches(() => `${readable(urlOf(row))} ${column("title")[row] ?? ""}`))
    .sort((a, b) => errors[b] - errors[a] || warnings[b] - warnings[a] || notices[b] - notices[a]);
  const { shown, pager } = paged(rows, PAGES_ON_A_PAGE);
  const most = linesForEach(shown.length);
  return html`
    <${Heading}>Pages to edit<//>
    <${Gaps} />
    <div class="controls" role="search">
      <${Search} label="Search URLs and titles" />
      <${Choice} name="severity" label="Severity" all="Any severity"
        options=${SEVERITIES.map((each) => [each, each])} />
      <${Choice} name="finding" label="Finding" all="Any finding"
        options=${faults.map((each) => [each.key, each.title])} />
    </div>
    <div class="controls">
      <span role="status">${counted(rows.length, "page")}, the worst first</span>
      <${Export} name="pages-to-edit.csv" lines=${() => pageLines(rows, findings)} />
    </div>
    <ul class="card items" hidden=${!shown.length}>
      ${[...casesByRow(shown, findings, false)].map(
        ([row, cases]) => html`<${PageToEdit} row=${row} cases=${cases} most=${most} />`
      )}
    </ul>
    ${pager}`;
}
