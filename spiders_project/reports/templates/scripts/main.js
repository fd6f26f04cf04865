// Shows the view that the address names, and looks after focus, scrolling and printing.
import { findingNamed } from "./faults.js";
import { FindingView, FindingsView, PagesView } from "./findings-view.js";
import { currentRoute } from "./route.js";
import { TABLE_PREPARATIONS, TableView } from "./table-view.js";
import { TreeView } from "./tree-view.js";
import { UrlView } from "./url-view.js";
import { Heading, html, paper } from "./widgets.js";

const VIEWS = new Map(
  Object.entries({
    findings: FindingsView,
    pages: PagesView,
    table: TableView,
    tree: TreeView,
    url: UrlView,
  })
);
const TITLE = document.title;
const fixedViews = [...document.querySelectorAll(".fixed-view")];
const drawnView = document.getElementById("view");
let subjectShown;

function UnknownView() {
  return html`<${Heading}>No such view<//>
    <p>This address may be of another report. If it names a finding, this crawl has none of it.</p>`;
}

function heading() {
  return (fixedViews.find((each) => !each.hidden) ?? drawnView).querySelector("h2");
}

/** Returns what the view is about, which filtering, sorting and paging do not change. */
function draw() {
  const { view, params } = currentRoute();
  const subject = [view, params.get("u"), params.get("case")].join(" ");
  const finding = findingNamed(view);
  const fixed = fixedViews.find(({ id }) => id === view);
  const View = VIEWS.get(view) ?? (finding ? FindingView : UnknownView);
  for (const each of fixedViews) each.hidden = each !== fixed;
  preact.render(
    fixed ? null : html`<${View} key=${subject} params=${params} finding=${finding} />`,
    drawnView
  );
  for (const tab of document.querySelectorAll("nav a")) {
    if (tab.hash === `#${finding ? "findings" : view}`) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  document.title = view === "overview" ? TITLE : `${heading().textContent} · ${TITLE}`;
  return subject;
}

function navigate() {
  const before = subjectShown;
  subjectShown = draw();
  const left = history.state;
  if (left) {
    document.links[left.link]?.focus({ preventScroll: true });
    scrollTo(0, left.scroll);
  } else if (before !== subjectShown) {
    heading().focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  if (document.activeElement === document.body) heading().focus({ preventScroll: true });
}

/** So that Back returns to the link that was followed. */
function rememberPlace({ target }) {
  const link = [...document.links].indexOf(target.closest("a"));
  if (link >= 0) history.replaceState({ link, scroll: scrollY }, "");
}

function prepare([step, ...rest]) {
  step();
  if (rest.length) setTimeout(prepare, 20, rest);
}

document.getElementById("skip").addEventListener("click", (event) => {
  event.preventDefault();
  heading().focus();
});
for (const name of ["beforeprint", "afterprint"]) {
  addEventListener(name, () => {
    paper.isPrinting = name === "beforeprint";
    draw();
  });
}
history.scrollRestoration = "manual";
addEventListener("click", rememberPlace);
addEventListener("hashchange", navigate);
subjectShown = draw();
setTimeout(prepare, 100, TABLE_PREPARATIONS);
