// The sections of one URL's view that follow links: those in and out, and the clicks to it.
import { describeLink, hasAllLinks, linksFrom, linksTo } from "./links.js";
import { column, rowOf, urlOf } from "./rows.js";
import {
  Card,
  Export,
  LeftOut,
  Outcome,
  Quoted,
  Several,
  Tag,
  Url,
  html,
  paged,
} from "./widgets.js";
import { counted, figure } from "./wording.js";

const LINKS_ON_A_PAGE = 50;
const LINK_HEADER = ["page", "url", "kind", "text", "nofollow", "outcome"];

function linkLine(page, link) {
  const { row, url, kind, text, nofollow } = describeLink(link);
  return [urlOf(page), url, kind, text, nofollow, column("outcome")[row]];
}

function LinkText({ kind, text, nofollow }) {
  const missing = kind === "link" ? "no text" : text === null && "no alt text";
  return html`
    ${text === undefined && html`text <${LeftOut} />`}
    ${text ? html`“<bdi>${text}</bdi>”` : text !== undefined && missing && html`<i>${missing}</i>`}
    ${kind !== "link" && html` <${Tag} tone="notice" label=${kind} />`}
    ${nofollow && html` <${Tag} tone="notice" label="nofollow" />`}`;
}

function LinkList({ title, name, items, itemOf, linesOf, note }) {
  const { shown, pager } = paged(items, LINKS_ON_A_PAGE, name);
  const lines = () => [LINK_HEADER, ...Array.from(items).flatMap(linesOf)];
  return html`<${Card} title=${title}>
    ${note}
    <ul id="links-${name}" class="items small">${shown.map(itemOf)}</ul>
    ${pager}
    ${
      items.length > 0 &&
      html`<div class="controls"><${Export} name="links-${name}.csv" lines=${lines} /></div>`
    }
  <//>`;
}

export function LinksIn({ row }) {
  const entries = linksTo(row);
  const wayIn = (link) =>
    html`<${LinkText} ...${link} />${
      link.row !== row && html` through <${Url} url=${link.url} />`
    }`;
  const itemOf = ({ page, links }) => html`<li>
    <${Url} url=${urlOf(page)} isListed />${" "}
    <span class="soft"><${Several} items=${[...new Set(links)]
    .map(describeLink)
    .map(wayIn)} /></span>
  </li>`;
  const total = column("inlinks")[row];
  const isCut = !hasAllLinks() || entries.length < total;
  return html`<${LinkList} title="Links in, from ${counted(total, "page")}" name="in"
    items=${entries} itemOf=${itemOf}
    note=${isCut && html`<p class="small">Some are <${LeftOut} />.</p>`}
    linesOf=${({ page, links }) => links.map((link) => linkLine(page, link))} />`;
}

export function LinksOut({ row }) {
  const links = linksFrom(row);
  if (!links) return html`<${Card} title="Links out"><${LeftOut} /><//>`;
  if (!links.length && !column("page")[row]) return null;
  const itemOf = (number) => {
    const link = describeLink(number);
    const state =
      link.row === undefined
        ? html`<${Tag} tone="notice" label="not checked" />`
        : column("outcome")[link.row] !== "ok" && html`<${Outcome} row=${link.row} />`;
    return html`<li>
      ${link.url === undefined ? html`<${LeftOut} />` : html`<${Url} url=${link.url} />`} <span
        class="soft"><${LinkText} ...${link} /></span> ${state}
    </li>`;
  };
  return html`<${LinkList} title="Links out: ${figure(links.length)}" name="out"
    items=${links} itemOf=${itemOf} linesOf=${(link) => [linkLine(row, link)]} />`;
}

/** The rows from a start URL to this one, each the referrer of the next. */
function wayTo(row) {
  const way = new Set();
  for (let step = row; step !== undefined && !way.has(step); ) {
    way.add(step);
    const referrer = column("referrer")[step];
    step = referrer === null ? undefined : rowOf(referrer);
  }
  return [...way].reverse();
}

function Step({ from, to }) {
  const url = html`<${Url} url=${urlOf(to)} isListed />`;
  if (from === undefined) return html`<li>${url}</li>`;
  if (column("final_url")[from] === urlOf(to)) return html`<li>${url} by a redirect</li>`;
  const links = Array.from(linksFrom(from) ?? [], describeLink);
  const text = links.find((link) => link.row === to && link.text)?.text;
  return html`<li>${url}<span class="soft"><${Quoted} text=${text} /></span></li>`;
}

export function ClickPath({ row }) {
  const [way, depth] = [wayTo(row), column("depth")[row]];
  const note = depth === null ? "No clicks lead here from the start." : "The crawl started here.";
  return html`<${Card} title="The clicks that lead here">
    ${(depth === null || depth === 0) && html`<p class="soft small">${note}</p>`}
    ${
      way.length > 1 &&
      html`<ol id="clicks" class="steps">
      ${way.map((to, at) => html`<${Step} from=${way[at - 1]} to=${to} />`)}
    </ol>`
    }
  <//>`;
}
