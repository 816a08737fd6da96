// The page and its filters live in the address, so that any view can be bookmarked or sent on.

import { queryString } from "./api.js";

const FIRST_PAGE = { offset: null, before: null, after: null };

/** `#/jobs/7?vm=1` is the section `jobs`, the item `7` and the query `{ vm: "1" }`. */
export function currentRoute() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, item] = path.split("/");
  return { path, section, item, query: Object.fromEntries(new URLSearchParams(search)) };
}

export const link = (path, query = {}) => `#/${path}${queryString(query)}`;

/** A link to this page with another query. */
export function linkHere(changes) {
  const { path, query } = currentRoute();
  return link(path, { ...query, ...changes });
}

export function go(address) {
  location.hash = address;
}

/** In place, since each letter typed should not be a step of the history. */
export function setFilter(changes) {
  history.replaceState(null, "", linkHere({ ...FIRST_PAGE, ...changes }));
  followAddress();
}

export const followAddress = () => dispatchEvent(new Event("hashchange"));
