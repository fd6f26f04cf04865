// All that is shown follows from the address's fragment, such as #table?outcome=broken&sort=-size.

export function currentRoute() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view: view || "overview", params: new URLSearchParams(query.join("?")) };
}

export function addressOf(view, params = {}) {
  const query = String(new URLSearchParams(params)).replaceAll("%2F", "/").replaceAll("%3A", ":");
  return query ? `#${view}?${query}` : `#${view}`;
}

/** The present address with some values replaced. An empty one is removed. */
export function changedAddress(changes) {
  const { view, params } = currentRoute();
  for (const [name, value] of Object.entries(changes)) {
    params.delete(name);
    for (const each of [value].flat()) if (each) params.append(name, each);
  }
  return addressOf(view, params);
}

/** Changes the view's state. With `amend`, as while typing, Back gets no step of its own. */
export function change(changes, amend = false) {
  history[amend ? "replaceState" : "pushState"](null, "", changedAddress(changes));
  dispatchEvent(new Event("hashchange"));
}

/** Changes what a list holds, which takes it back to its start. */
export const refine = (changes, amend) => change({ ...changes, from: "" }, amend);
