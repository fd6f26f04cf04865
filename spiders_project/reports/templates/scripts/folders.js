// The site's shape. A folder is the start of a URL, up to a slash; the empty one holds the hosts.
import { faultCounts } from "./faults.js";
import { remembered } from "./parts.js";
import { column } from "./rows.js";
import { site } from "./wording.js";

/** The folder just below `folder` that holds a URL, if there is one. */
function nextFolder(url, folder) {
  if (!folder) return /^[a-z]+:\/\/[^/?#]*\//.exec(url)?.[0];
  const slash = url.indexOf("/", folder.length);
  const query = url.indexOf("?");
  return slash < 0 || (query >= 0 && query < slash) ? undefined : url.slice(0, slash + 1);
}

/** From the host down to the folder itself. */
export function pathTo(folder) {
  const path = [];
  for (let next = nextFolder(folder, ""); next; next = nextFolder(folder, next)) path.push(next);
  return path;
}

/** The folders just below one, largest first, with what each holds at any depth. */
export const foldersIn = remembered((folder) => {
  const [isPage, errors, warnings] = [column("page"), faultCounts("error"), faultCounts("warning")];
  const folders = new Map();
  column("url").forEach((url, row) => {
    const name = url.startsWith(folder) && nextFolder(url, folder);
    if (!name) return;
    if (!folders.has(name)) folders.set(name, { name, urls: 0, pages: 0, errors: 0, warnings: 0 });
    const counts = folders.get(name);
    counts.urls++;
    if (isPage[row]) counts.pages++;
    if (errors[row]) counts.errors++;
    if (warnings[row]) counts.warnings++;
    counts.hasFolders ||= nextFolder(url, name) !== undefined;
  });
  return [...folders.values()].sort(
    (a, b) => b.pages - a.pages || b.urls - a.urls || (a.name < b.name ? -1 : 1)
  );
});

/** Where the site starts to branch: its root, or for saved files the folder that they share. */
export const topFolder = remembered(() => {
  const hosts = foldersIn("");
  let top = hosts.find(({ name }) => name === `${site}/`) ?? (hosts.length === 1 && hosts[0]);
  while (top && top.pages && foldersIn(top.name)[0]?.pages === top.pages) {
    top = foldersIn(top.name)[0];
  }
  return top ? top.name : "";
});
