// What the views have in common. Preact puts every value into the page as text.
import { saveCsv } from "./csv.js";
import { addressOf, change, currentRoute, refine } from "./route.js";
import { column, rowOf } from "./rows.js";
import { figure, isLinkable, shortUrl } from "./wording.js";

export const html = htm.bind(preact.h);
export const paper = { isPrinting: false };
const MOST_PRINTED = 1000;
const SHOWN_OF_SEVERAL = 3;
const LONGEST_URL_SHOWN = 300;

export const Heading = ({ children }) => html`<h2 tabindex="-1">${children}</h2>`;
export const Tag = ({ tone, label = tone }) => html`<span class="tag ${tone}">${label}</span>`;
export const Quoted = ({ text }) => (text ? html` as “<bdi>${text}</bdi>”` : null);
export const LeftOut = () => html`<i class="soft">left out of this report</i>`;

/** The ways in which one page links to one URL. A table of contents may have hundreds. */
export function Several({ items }) {
  const joined = (some) => some.map((item, at) => [at > 0 && ", ", item]);
  if (items.length <= SHOWN_OF_SEVERAL + 1) return joined(items);
  const rest = items.slice(SHOWN_OF_SEVERAL);
  return html`${joined(items.slice(0, SHOWN_OF_SEVERAL))}
    <details class="rest"><summary>and ${figure(rest.length)} more</summary>${joined(
    rest
  )}</details>`;
}

export function Card({ title, children }) {
  return html`<section class="card"><h3>${title}</h3>${children}</section>`;
}

/** Leads to the URL's own view, or to the URL itself if the report has no row for it. */
export function Url({ url, isListed = rowOf(url) !== undefined }) {
  const whole = shortUrl(url);
  const text = whole.length > LONGEST_URL_SHOWN ? `${whole.slice(0, LONGEST_URL_SHOWN)}…` : whole;
  if (isListed) return html`<a class="url" href=${addressOf("url", { u: url })}>${text}</a>`;
  if (!isLinkable(url)) return html`<span class="url">${text}</span>`;
  return html`<a class="url" href=${url} target="_blank" rel="noreferrer">${text} ↗</a>`;
}

export function Outcome({ row }) {
  const [outcome, result] = [column("outcome")[row], column("result")[row]];
  return html`<${Tag} tone=${outcome} label=${result ? `${outcome}: ${result}` : outcome} />`;
}

/** One value of a column. */
export function Value({ of: { name, type }, value }) {
  if (value === null) return null;
  if (type === "url") return html`<${Url} url=${value} isListed=${name === "url" || undefined} />`;
  if (type === "flag") return value ? "yes" : "no";
  if (name === "outcome") return html`<${Tag} tone=${value} />`;
  if (type === "number") return figure(value);
  return html`<span dir="auto" title=${type === "word" ? value : null}>${value}</span>`;
}

export function Search({ label }) {
  const query = currentRoute().params.get("q") ?? "";
  const onInput = ({ target }) => refine({ q: target.value }, Boolean(query && target.value));
  return html`<input type="search" class=${query && "filled"} value=${query} onInput=${onInput}
    placeholder=${label} aria-label=${label} />`;
}

/** A filter. `options` are pairs of a value and its label. */
export function Choice({ name, label, all, options }) {
  const chosen = currentRoute().params.getAll(name);
  const value = chosen.join(" or ");
  const isOffered = !value || options.some(([each]) => each === value);
  return html`<select name=${name} aria-label=${label} class=${value && "set"} value=${value}
    onChange=${({ target }) => refine({ [name]: target.value })}>
    ${[["", all], ...(isOffered ? [] : [[value, value]]), ...options].map(
      ([each, text]) => html`<option key=${each} value=${each}>${text}</option>`
    )}
  </select>`;
}

export function Export({ name, lines }) {
  return html`<button onClick=${() => saveCsv(name, lines())}>Export CSV</button>`;
}

/** The stretch of a list to show, and the controls that move it. `name` keeps it in the address. */
export function paged(items, size, name = "from") {
  const wanted = Math.max(parseInt(currentRoute().params.get(name), 10) - 1 || 0, 0);
  const start = wanted < items.length ? wanted : 0;
  const shown = Array.from(items.slice(start, start + (paper.isPrinting ? MOST_PRINTED : size)));
  const end = start + shown.length;
  const range = `${figure(start + 1)}–${figure(end)} of ${figure(items.length)}`;
  // A disabled button would drop the keyboard's focus.
  const button = (label, to, isPossible) => {
    const onClick = ({ target }) => {
      if (!isPossible) return;
      change({ [name]: to > 0 ? String(to + 1) : "" });
      const list = target.parentNode.previousElementSibling;
      if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
    };
    return html`<button aria-disabled=${String(!isPossible)} onClick=${onClick}>${label}</button>`;
  };
  const pager =
    shown.length < items.length &&
    html`<div class="controls">
      <span class="range soft small" aria-live="polite">${range}</span>
      ${button("Previous", start - size, start > 0)} ${button("Next", end, end < items.length)}
    </div>`;
  return { shown, pager };
}
