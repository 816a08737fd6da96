// Controls that choose what a page shows, and keep their value in its address.

import { h } from "../core/dom.js";
import { capitalized, spaced } from "../core/format.js";
import { setFilter } from "../core/route.js";

const HOST_STATES = ["up", "draining", "down", "new", "incompatible", "fenced"];

export function searchBox(label, query) {
  return h("input", {
    type: "search",
    "aria-label": label,
    "aria-keyshortcuts": "/",
    placeholder: label,
    maxlength: 200,
    value: query.match,
    oninput: (event) => setFilter({ match: event.target.value }),
  });
}

/** `options` are pairs of a value and its label. The first is the default. */
export function filter(label, query, name, options) {
  const value = query[name] ?? options[0][0];
  const onchange = (event) => setFilter({ [name]: event.target.value });
  const each = options.map(([option, text]) => h("option", { key: option, value: option }, text));
  return h("select", { "aria-label": label, value, onchange }, each);
}

export function toggle(label, query, name) {
  const onchange = (event) => setFilter({ [name]: event.target.checked });
  return h("label.toggle", h("input", { type: "checkbox", checked: query[name], onchange }), label);
}

/** Options for `filter`: any, or one of these. */
export function anyOr(any, values) {
  return [["", any], ...values.map((value) => [value, capitalized(spaced(value))])];
}

export const named = (names) => names.map((name) => [name, name]);

export function hostFilters(query) {
  return [
    searchBox("Filter hosts", query),
    filter("State", query, "state", anyOr("Any state", HOST_STATES)),
  ];
}
