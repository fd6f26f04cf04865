// Everything that is known of one URL.
import { casesByRow, faults } from "./faults.js";
import { CaseOnPage } from "./findings-view.js";
import { contents, itemOf } from "./parts.js";
import { column, rowOf, urlOf } from "./rows.js";
import { ClickPath, LinksIn, LinksOut } from "./url-sections.js";
import { Card, Heading, LeftOut, Outcome, Url, Value, html, paged } from "./widgets.js";
import { figure, isLinkable, readable, shortUrl } from "./wording.js";

const FINDINGS_ON_A_PAGE = 30;
const HEADINGS_ON_A_PAGE = 40;
const SHOWN_ELSEWHERE = ["url", "outcome", "result", "detail", "page", "referrer", "inlinks"];
const FIRST_FACTS = ["title", "description", "h1", "indexability", "canonical"];
const NOT_LISTED = {
  noindex: "Search engines leave this page out, since it is marked noindex.",
  canonicalised: "Search engines are asked to show its canonical URL instead.",
};

function Pairs({ pairs }) {
  return html`<dl class="facts">
    ${pairs.map(([name, value]) => html`<dt><bdi>${name}</bdi></dt><dd>${value}</dd>`)}
  </dl>`;
}

function Facts({ row }) {
  const place = ({ name }) => FIRST_FACTS.indexOf(name) + 1 || FIRST_FACTS.length + 1;
  const hidden = column("final_url")[row] ? [] : ["status", "final_status"];
  const pairs = contents.columns
    .filter(({ name }) => !SHOWN_ELSEWHERE.includes(name) && !hidden.includes(name))
    .sort((a, b) => place(a) - place(b))
    .map((of) => [of, column(of.name)[row]])
    .filter(([, value]) => value !== null)
    .map(([of, value]) => [
      of.label,
      value === "" ? html`<i class="soft">empty</i>` : html`<${Value} of=${of} value=${value} />`,
    ]);
  return html`<${Card} title="Facts"><${Pairs} pairs=${pairs} /><//>`;
}

function Findings({ row }) {
  const cases = casesByRow([row], faults, true).get(row);
  const { shown, pager } = paged(cases, FINDINGS_ON_A_PAGE, "cases");
  return html`<${Card} title="Findings: ${cases.length ? figure(cases.length) : "none"}">
    <ul id="cases" class="items small">
      ${shown.map((each) => html`<${CaseOnPage} ...${each} row=${row} />`)}
    </ul>
    ${pager}
  <//>`;
}

function Redirects({ row, hops }) {
  const [end, status] = [column("final_url")[row] ?? urlOf(row), column("final_status")[row]];
  const last = hops[hops.length - 1];
  // Where the last redirect was not followed, the chain ends at it.
  const isCut = last.url === end && last.status === status;
  return html`<${Card} title="Redirect chain">
    <ol id="redirects" class="steps">
      ${[...hops, ...(isCut ? [] : [{ url: end, status }])].map(
        (hop) => html`<li><${Url} url=${hop.url} /> <b>${hop.status ?? "no answer"}</b></li>`
      )}
    </ol>
  <//>`;
}

function SearchResult({ row }) {
  const [title, description] = [column("title")[row], column("description")[row]];
  const [host, ...path] = (column("final_url")[row] ?? urlOf(row)).split("/").slice(2);
  const crumbs = [host, ...path].filter(Boolean).map(readable).join(" › ");
  const note = NOT_LISTED[column("indexability")[row]];
  return html`<${Card} title="As a search result">
    <div class="snippet">
      <p class="address soft small">${crumbs}</p>
      <p class="title" dir="auto">${title || html`<i>No title</i>`}</p>
      <p class="description" dir="auto">
        ${description || html`<i>With no description, a search engine picks a passage.</i>`}
      </p>
    </div>
    ${note && html`<p class="small toned warning">${note}</p>`}
  <//>`;
}

function Outline({ headings }) {
  const { shown, pager } = paged(headings, HEADINGS_ON_A_PAGE, "headings");
  return html`<${Card} title="Headings">
    <ol class="outline">
      ${shown.map(
        ([level, text]) => html`<li style=${{ "--level": String(level - 1) }}>
          <span class="soft small">h${level}</span> <bdi>${text || html`<i>empty</i>`}</bdi>
        </li>`
      )}
    </ol>
    ${pager}
  <//>`;
}

function Tags({ hreflang = [], social = {}, types = [] }) {
  const pairs = [
    ...hreflang.map(({ lang, url }) => [`hreflang ${lang}`, html`<${Url} url=${url} />`]),
    ...Object.entries(social).map(([name, text]) => [name, html`<bdi>${text}</bdi>`]),
    ...types.map((type) => ["Structured data", html`<bdi>${[type].flat().join(", ")}</bdi>`]),
  ];
  return pairs.length > 0 && html`<${Card} title="Tags"><${Pairs} pairs=${pairs} /><//>`;
}

export function UrlView({ params }) {
  const wanted = params.get("u") ?? "";
  const row = rowOf(wanted);
  if (row === undefined) {
    return html`<${Heading}>No such URL<//>
      <p>This report has no row for <span class="url">${readable(wanted)}</span>.</p>`;
  }
  const [url, details] = [urlOf(row), itemOf("details", row)];
  const open = html`<a class="url" href=${url} target="_blank" rel="noreferrer">Open it ↗</a>`;
  return html`
    <${Heading}><span class="url">${shortUrl(url)}</span><//>
    <p><${Outcome} row=${row} /> <bdi>${column("detail")[row]}</bdi> ${isLinkable(url) && open}</p>
    <div class="halves">
      <div class="stack">
        <${Findings} row=${row} />
        ${details?.redirects && html`<${Redirects} row=${row} hops=${details.redirects} />`}
        ${column("page")[row] && html`<${SearchResult} row=${row} />`}
        <${ClickPath} row=${row} />
        ${details?.headings && html`<${Outline} headings=${details.headings} />`}
        ${!details && html`<${Card} title="Headings, tags and redirects"><${LeftOut} /><//>`}
      </div>
      <div class="stack"><${Facts} row=${row} /><${Tags} ...${details} /></div>
      <div class="stack"><${LinksIn} row=${row} /></div>
      <div class="stack"><${LinksOut} row=${row} /></div>
    </div>`;
}
