// The pieces that pages are made of.

import { h } from "./dom.js";
import { inLocalTime, moment, number, percent, relative } from "./format.js";
import { link, updateQuery } from "./route.js";

export const PAGE_SIZE = 50;

const TONES = {
  good: ["running", "up"],
  waiting: ["queued", "held", "scheduled", "draining", "maintenance", "new"],
  busy: ["starting", "suspending", "resuming", "migrating", "stopping"],
  inactive: ["paused", "suspended", "stopped"],
  bad: ["failed", "unknown", "down", "incompatible", "fenced", "unavailable"],
};
const HOST_STATES = ["up", "draining", "down", "new", "incompatible", "fenced"];

export function badge(state) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(state));
  return h("span.badge", { class: tone }, state);
}

export function card(title, aside, ...content) {
  return h("section.card", { "aria-label": title }, h("header", h("h2", title), aside), content);
}

export function heading(title, ...controls) {
  return h("div.heading", h("h1", title), h("div.controls", controls));
}

export function empty(text) {
  return h("p.empty", text);
}

/** `columns` maps each heading to the way to get its cell; `key` tells the rows apart. */
export function table(rows, columns, { key, none }) {
  if (!rows.length) return empty(none);
  const cells = (row) => Object.values(columns).map((cell) => h("td", cell(row)));
  return h(
    "div.scrolls",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          Object.keys(columns).map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) => h("tr", { key: key(row) }, cells(row))),
      ),
    ),
  );
}

export function meter(used, whole, label, tone) {
  const fraction = whole ? used / whole : 0;
  return h(
    "div.meter",
    { class: tone, title: percent(fraction) },
    h("div.track", h("div.fill", { style: `width: ${Math.min(fraction, 1) * 100}%` })),
    label && h("span", label),
  );
}

export function when(time, now) {
  return time ? h("time", { datetime: time, title: moment(time) }, relative(time, now)) : "–";
}

export function prose(text) {
  return h("span.prose", inLocalTime(text ?? ""));
}

export function jobLink(id, name) {
  return h("a", { href: link(`jobs/${id}`) }, name);
}

export function hostLink(name) {
  if (name.includes("/")) return name; // it is in another zone
  return h("a", { href: link("jobs", { host: name }), title: `The jobs on ${name}` }, name);
}

export function searchBox(label, query) {
  return h("input", {
    type: "search",
    "aria-label": label,
    "aria-keyshortcuts": "/",
    placeholder: `${label}  /`,
    maxlength: 200,
    value: query.match,
    oninput: (event) => updateQuery({ match: event.target.value, offset: null, before: null }),
  });
}

/** `options` are pairs of a value and its label. */
export function choice(label, value, options, onChoose) {
  return h(
    "select",
    { "aria-label": label, value, onchange: (event) => onChoose(event.target.value) },
    options.map(([each, text]) => h("option", { value: each }, text)),
  );
}

export function hostFilters(query) {
  const states = [["", "Any state"], ...HOST_STATES.map((state) => [state, state])];
  return [
    searchBox("Filter hosts", query),
    choice("State", query.state ?? "", states, (state) => updateQuery({ state, offset: null })),
  ];
}

export function button(label, onclick, disabled = false) {
  return h("button", { type: "button", onclick, disabled }, label);
}

export function pager(query, total) {
  const offset = Number(query.offset ?? 0);
  const previous = Math.max(offset - PAGE_SIZE, 0);
  const end = Math.min(offset + PAGE_SIZE, total);
  if (!offset && end === total) return null;
  return h(
    "div.pager",
    h("span", `${number(Math.min(offset + 1, end))}–${number(end)} of ${number(total)}`),
    button("Previous", () => updateQuery({ offset: previous || null }), !offset),
    button("Next", () => updateQuery({ offset: end }), end === total),
  );
}

export function eventList(events, now) {
  if (!events.length) return empty("Nothing has happened yet.");
  const item = (event) =>
    h(
      "li",
      { key: event.id, class: event.kind === "warning" && "warning" },
      when(event.at, now),
      h("a.plain", { href: event.job && link(`jobs/${event.job}`) }, prose(event.message)),
    );
  return h("ol.events", events.toReversed().map(item));
}
