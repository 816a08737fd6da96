// The small pieces that pages are made of.

import { h } from "../core/dom.js";
import { moment, percent, relative, spaced } from "../core/format.js";
import { link } from "../core/route.js";
import { now } from "../core/state.js";
import { plain, sentence } from "../core/wording.js";

const TONES = {
  good: ["running", "up", "succeeded", "ready", "free", "open"],
  waiting: ["queued", "held", "scheduled", "draining", "maintenance", "new", "waiting to resume"],
  busy: [
    "starting",
    "suspending",
    "resuming",
    "migrating",
    "stopping",
    "taking",
    "removing",
    "in use",
  ],
  inactive: ["paused", "suspended", "stopped", "asleep"],
  bad: [
    "failed",
    "timed_out",
    "lost",
    "unknown",
    "down",
    "incompatible",
    "fenced",
    "unavailable",
    "incomplete",
    "set aside",
  ],
};

export const toneOf = (status) => Object.keys(TONES).find((tone) => TONES[tone].includes(status));

export const badge = (status) => h("span.badge", { class: toneOf(status) }, spaced(status));

export const quiet = (...text) => h("span.quiet", text);

export function heading(title, ...controls) {
  return h("div.heading", h("h1", title), h("div.controls", controls));
}

export function card(title, controls, ...content) {
  const header = h("header", h("h2", title), h("div.controls", controls));
  return h("section.card", { key: title, "aria-label": title }, header, content);
}

export function empty(text, ...waysOn) {
  return h("div.empty", h("p", text), waysOn.length > 0 && h("div.controls", waysOn));
}

/** One of the API's sentences, set apart. */
export function callout(tone, text, ...controls) {
  return h("div.callout", { class: tone }, h("p.prose", sentence(text)), controls);
}

export const prose = (text) => text && h("span.prose", plain(text));

/** Values by their names. Those that are missing are left out. */
export function facts(values) {
  const fact = ([name, value]) => h("div", { key: name }, h("dt", name), h("dd", value));
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  return h("dl.facts", given.map(fact));
}

export function meter(used, whole, label, tone) {
  const fraction = whole ? used / whole : 0;
  return h(
    "div.meter",
    { class: tone, title: percent(fraction) },
    label && h("span", label),
    h("div.track", h("div.fill", { style: `width: ${Math.min(fraction, 1) * 100}%` })),
  );
}

export function usedOf(used, whole, format) {
  if (whole === null) return format(used);
  return meter(used, whole, `${format(used)} of ${format(whole)}`);
}

export function when(time) {
  return time ? h("time", { datetime: time, title: moment(time) }, relative(time, now())) : "–";
}

/** Both from now and by the clock, since a phone shows no title. */
export const whenExactly = (time) => time && [when(time), " ", quiet(`(${moment(time)})`)];

export const jobLink = (id, name) => h("a", { href: link(`jobs/${id}`) }, name);

export function hostLink(name) {
  const isInAnotherZone = name.includes("/");
  return isInAnotherZone ? name : h("a", { href: link(`hosts/${name}`) }, name);
}

export function eventList(events) {
  if (!events.length) return empty("Nothing has happened yet.");
  const item = (event) =>
    h(
      "li",
      { key: event.id, class: event.kind === "warning" && "warning" },
      when(event.at),
      h("a.plain", { href: event.job && link(`jobs/${event.job}`) }, prose(event.message)),
    );
  return h("ol.events", events.toReversed().map(item));
}
