// Tables and their pages. On a phone each row becomes a block, with a label beside each cell.

import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { linkHere } from "../core/route.js";
import { empty } from "./basics.js";
import { linkButton } from "./buttons.js";

export const PAGE_SIZE = 50;

/** A column under this heading holds a row's buttons. */
export const ACTIONS = "Actions";

/**
 * `columns` maps each heading to the way to get its cell, or to a falsy value to leave it out.
 * `key` tells the rows apart. With a `Selection`, each row has a checkbox.
 */
export function table(rows, columns, { key, none, selection }) {
  if (!rows.length) return none?.tag ? none : empty(none);
  const shown = Object.entries(columns).filter(([, cell]) => cell);
  const classOf = (name, index) => (name === ACTIONS ? "actions" : index === 0 && "first");
  const headings = shown.map(([name], index) =>
    h("th", { scope: "col", class: classOf(name, index) }, h("span", name)),
  );
  const cells = (row) =>
    shown.map(([name, cell], index) => {
      const content = h("div", cell(row));
      const className = content.children.some(Boolean) ? classOf(name, index) : "blank";
      return h("td", { "data-label": name, class: className }, content);
    });
  const check = (row) => selection && h("td.check", selection.box(row));
  const body = rows.map((row) => h("tr", { key: key(row) }, check(row), cells(row)));
  const head = h("tr", selection && h("th.check", selection.boxForAll(rows)), headings);
  return h("div.scrolls", h("table", h("thead", head), h("tbody", body)));
}

/** If the list has shrunk, the last page that has rows. */
export function offsetWithin(query, total) {
  const asked = Math.max(Math.floor(Number(query.offset)) || 0, 0);
  return Math.min(asked, Math.floor(Math.max(total - 1, 0) / PAGE_SIZE) * PAGE_SIZE);
}

/** For a list that the API pages: `fetchPage(offset)` gives something with a `total`. */
export async function loadPage(query, fetchPage) {
  const asked = offsetWithin(query, Infinity);
  const page = await fetchPage(asked);
  const offset = offsetWithin(query, page.total);
  return { offset, ...(offset === asked ? page : await fetchPage(offset)) };
}

/** A table of a list that is all here, a page at a time. */
export function pagedTable(rows, query, columns, options) {
  const offset = offsetWithin(query, rows.length);
  return [
    table(rows.slice(offset, offset + PAGE_SIZE), columns, options),
    pager(offset, rows.length),
  ];
}

/** Its buttons are links, so that Back gives the page before. */
export function pager(offset, total) {
  const end = Math.min(offset + PAGE_SIZE, total);
  if (!offset && end === total) return null;
  const to = (first) => linkHere({ offset: first > 0 && first });
  return h(
    "div.pager",
    h("span", `${number(offset + 1)}–${number(end)} of ${number(total)}`),
    linkButton("Previous", offset > 0 && to(offset - PAGE_SIZE)),
    linkButton("Next", end < total && to(end)),
  );
}
