// The folders as a tree. Each number leads to its rows in the table.
import { foldersIn, pathTo, topFolder } from "./folders.js";
import { addressOf, change } from "./route.js";
import { Heading, html, paged } from "./widgets.js";
import { figure, readable } from "./wording.js";

const FOLDERS_ON_A_PAGE = 200;
const COUNTS = [
  { name: "urls", label: "URLs", filter: {} },
  { name: "pages", label: "Pages", filter: { page: "true" } },
  { name: "errors", label: "With errors", filter: { errors: "1.." }, tone: "error" },
  { name: "warnings", label: "With warnings", filter: { warnings: "1.." }, tone: "warning" },
];

function* branches(parent, level, open) {
  for (const folder of foldersIn(parent)) {
    const isOpen = open.includes(folder.name);
    yield { folder, level, isOpen, label: readable(folder.name.slice(parent.length)) };
    if (isOpen) yield* branches(folder.name, level + 1, open);
  }
}

function Branch({ folder, level, isOpen, label, toggle }) {
  const rows = (filter) => addressOf("table", { folder: folder.name, ...filter });
  const button = html`<button class="toggle" aria-expanded=${String(isOpen)}
    aria-label="Folders in ${label}" onClick=${() => toggle(folder.name)}>
    ${isOpen ? "▾" : "▸"}
  </button>`;
  return html`<tr>
    <th scope="row">
      <div class="branch" style=${{ "--level": String(level) }}>
        ${folder.hasFolders ? button : html`<span class="toggle" />`}
        <a class="url" href=${rows()}>${label}</a>
      </div>
    </th>
    ${COUNTS.map(({ name, filter, tone }) => {
      const link = html`<a class=${tone && `toned ${tone}`} href=${rows(filter)}>
        ${figure(folder[name])}
      </a>`;
      return html`<td class="of-number soft">${folder[name] ? link : "0"}</td>`;
    })}
  </tr>`;
}

export function TreeView({ params }) {
  const open = params.has("open") ? params.getAll("open") : pathTo(topFolder());
  const toggle = (name) => {
    const next = open.includes(name) ? open.filter((each) => each !== name) : [...open, name];
    change({ open: next.length ? next : "none" });
  };
  const { shown, pager } = paged([...branches("", 0, open)], FOLDERS_ON_A_PAGE);
  return html`
    <${Heading}>Folders<//>
    <p class="soft small">
      A folder's numbers include the folders in it. A URL has the faults that are about it, and
      those of its links.
    </p>
    <div class="card scroll stack" role="region" aria-label="The tree" tabindex="0">
      <table class="tree">
        <thead><tr>
          <th scope="col">Folder</th>
          ${COUNTS.map(({ label }) => html`<th scope="col" class="of-number">${label}</th>`)}
        </tr></thead>
        <tbody>
          ${shown.map(
            (each) => html`<${Branch} key=${each.folder.name} ...${each} toggle=${toggle} />`
          )}
        </tbody>
      </table>
    </div>
    ${pager}`;
}
