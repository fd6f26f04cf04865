// The table of all URLs. Only one page of it is ever in the document.
import { findingNamed } from "./faults.js";
import { foldersIn, pathTo, topFolder } from "./folders.js";
import { contents, remembered } from "./parts.js";
import {
  COLUMNS,
  chosenColumns,
  columnNamed,
  filterNames,
  matchingRows,
  searchedColumns,
  valuesOf,
} from "./query.js";
import { change, refine } from "./route.js";
import { column } from "./rows.js";
import { Choice, Export, Heading, Search, Value, html, paged } from "./widgets.js";
import { counted, figure, shortUrl } from "./wording.js";

const ROWS_ON_A_PAGE = 50;
const MOST_FOLDERS_OFFERED = 100;
const WITH_A_CONTROL = ["q", "outcome", "content_type", "folder", "indexability", "finding"];

const optionsIn = remembered((name) =>
  [...new Set(column(name))]
    .filter(Boolean)
    .sort()
    .map((value) => [value, value])
);

/** The way to the chosen folder, the folders in it, and the other hosts. */
function folderOptions(chosen) {
  const below = (folder) => foldersIn(folder).slice(0, MOST_FOLDERS_OFFERED);
  const others = [...below(chosen), ...below("")].map(({ name }) => name);
  return [...new Set([...pathTo(chosen), ...others])].map((name) => [name, shortUrl(name)]);
}

function Filters({ params }) {
  const findings = contents.findings.map(({ key, title, ignored }) => [
    key,
    ignored ? `${title} (ignored)` : title,
  ]);
  const folders = folderOptions(params.get("folder") ?? topFolder());
  return html`<div class="controls" role="search">
    <${Search} label="Search URLs, titles and statuses" />
    <${Choice} name="outcome" label="Outcome" all="Any outcome" options=${optionsIn("outcome")} />
    <${Choice} name="content_type" label="Type" all="Any type"
      options=${optionsIn("content_type")} />
    <${Choice} name="folder" label="Folder" all="Any folder" options=${folders} />
    <${Choice} name="indexability" label="Indexability" all="Any indexability"
      options=${optionsIn("indexability")} />
    <${Choice} name="finding" label="Finding" all="Any finding" options=${findings} />
  </div>`;
}

/** A filter that came with a link, and that no control shows. */
function Chip({ name, values }) {
  const inWords = (value) =>
    name === "on"
      ? findingNamed(value)?.title ?? value
      : { true: "yes", false: "no" }[value] ??
        shortUrl(value)
          .replace(/^(\d+)\.\.\1$/, "$1")
          .replace(/^(\d+)\.\.$/, "$1 or more")
          .replace(/^(\d+)\.\.(\d+)$/, "$1 to $2");
  const label = name === "on" ? "Refers to" : columnNamed(name)?.label ?? name;
  const text = `${label}: ${values.map(inWords).join(" or ")}`;
  return html`<button class="chip" aria-label="Remove the filter ${text}"
    onClick=${() => refine({ [name]: "" })}>${text} ×</button>`;
}

function ColumnChooser({ shown }) {
  const toggle = (chosen) => {
    const next = shown.includes(chosen)
      ? shown.filter((each) => each !== chosen)
      : [...shown, chosen];
    change({ show: next.map(({ name }) => name) });
  };
  return html`<details class="chooser">
    <summary>Columns</summary>
    <div class="card">
      ${COLUMNS.slice(1).map(
        (each) => html`<label><input type="checkbox" checked=${shown.includes(each)}
          onChange=${() => toggle(each)} /> <bdi>${each.label}</bdi></label>`
      )}
    </div>
  </details>`;
}

function ColumnHeading({ of: { name, label, type }, sort }) {
  const direction = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
  const onClick = () => refine({ sort: sort === name ? `-${name}` : name });
  return html`<th scope="col" class="of-${type}" aria-sort=${direction}>
    <button onClick=${onClick}>${label}</button>
  </th>`;
}

function Cell({ of, row }) {
  const value = valuesOf(of.name)[row];
  const tone = of.severity && (value ? `toned ${of.severity}` : "soft");
  return html`<td class="of-${of.type} ${tone}"><${Value} of=${of} value=${value} /></td>`;
}

function* tableLines(columns, rows) {
  const values = columns.map(({ name }) => valuesOf(name));
  yield columns.map(({ label }) => label);
  for (const row of rows) yield values.map((each) => each[row]);
}

export function TableView({ params }) {
  const [rows, columns, filters] = [
    matchingRows(params),
    chosenColumns(params),
    filterNames(params),
  ];
  const { shown, pager } = paged(rows, ROWS_ON_A_PAGE);
  const all = counted(contents.rows, "URL");
  const clear = () => refine(Object.fromEntries(filters.map((name) => [name, ""])));
  return html`
    <${Heading}>All URLs<//>
    <${Filters} params=${params} />
    <div class="controls">
      ${filters
        .filter((name) => !WITH_A_CONTROL.includes(name))
        .map((name) => html`<${Chip} key=${name} name=${name} values=${params.getAll(name)} />`)}
      <span role="status">${filters.length ? `${figure(rows.length)} of ${all}` : all}</span>
      ${filters.length > 0 && html`<button key="clear" onClick=${clear}>Clear filters</button>`}
      <${ColumnChooser} shown=${columns} />
      <${Export} name="urls.csv" lines=${() => tableLines(columns, rows)} />
    </div>
    <div class="card scroll" role="region" aria-label="The table" tabindex="0">
      <table>
        <thead><tr>
          ${columns.map(
            (of) => html`<${ColumnHeading} key=${of.name} of=${of} sort=${params.get("sort")} />`
          )}
        </tr></thead>
        <tbody>
          ${shown.map(
            (row) => html`<tr>${columns.map((of) => html`<${Cell} of=${of} row=${row} />`)}</tr>`
          )}
        </tbody>
      </table>
    </div>
    ${pager}`;
}

/** The slow part of a first filter, as steps that can be taken while the reader is idle. */
export const TABLE_PREPARATIONS = [
  ...chosenColumns(new URLSearchParams()).map(
    ({ name }) =>
      () =>
        valuesOf(name)
  ),
  () => folderOptions(topFolder()),
  () => searchedColumns(new URLSearchParams()),
];
