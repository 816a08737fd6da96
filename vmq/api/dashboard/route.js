// The page and its filters live in the address, so that any view can be bookmarked or sent on.

import { queryString } from "./api.js";

/** `#/jobs/7?vm=1` is the section `jobs`, the item `7` and the query `{ vm: "1" }`. */
export function currentRoute() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, item] = path.split("/");
  return { path, section, item, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function link(path, query = {}) {
  return `#/${path}${queryString(query)}`;
}

/** Change the query in place, since each letter typed should not be a step of the history. */
export function updateQuery(changes) {
  const { path, query } = currentRoute();
  location.replace(link(path, { ...query, ...changes }));
}
