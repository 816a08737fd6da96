// Draws hosts against time.

import { h } from "./dom.js";
import { counted, moment, seconds, size } from "./format.js";
import { link } from "./route.js";
import { badge, empty, hostLink } from "./widgets.js";

const PAST = 1 / 6; // of the time ahead
const MAX_TICKS = 10;
const DAY_S = 86400;
const TICK_STEPS_S = [300, 600, 1800, 3600, 3 * 3600, 6 * 3600, DAY_S, 7 * DAY_S];
const LEGEND = {
  running: "running",
  suspension: "to be suspended",
  reservation: "reservation",
  booking: "planned start",
  maintenance: "maintenance",
};

export function legend() {
  const entry = ([kind, text]) => h("li", h("span.swatch", { class: kind }), text);
  return h("ul.legend", Object.entries(LEGEND).map(entry));
}

export function lanes(timeline) {
  if (!timeline.lanes.length) return empty("There is no such host.");
  const [now, until] = [seconds(timeline.now), seconds(timeline.until)];
  const since = now - (until - now) * PAST;
  const place = (at) => Math.min(Math.max((at - since) / (until - since), 0), 1) * 100;
  const mark = (kind, at, label) =>
    h("div.mark", { class: kind, style: `left: ${place(at)}%` }, label);
  const marks = ticks(since, until).map(({ at, label }) =>
    mark("tick", at, Math.abs(place(at) - place(now)) > 4 && place(at) < 96 && h("span", label)),
  );
  return h(
    "div.lanes",
    h("div.axis", marks, mark("now", now, h("span", "now"))),
    timeline.lanes.map((each) => lane(each, place)),
  );
}

/** At round times of the browser's own zone. */
function ticks(since, until) {
  const stepS = TICK_STEPS_S.find((s) => (until - since) / s <= MAX_TICKS) ?? (until - since) / 4;
  const zoneS = new Date(since * 1000).getTimezoneOffset() * 60;
  const style = stepS < DAY_S ? { timeStyle: "short" } : { month: "short", day: "numeric" };
  const found = [];
  for (let at = Math.ceil((since - zoneS) / stepS) * stepS + zoneS; at < until; at += stepS) {
    found.push({ at, label: new Date(at * 1000).toLocaleString(undefined, style) });
  }
  return found;
}

function lane({ host, state, bars, omitted }, place) {
  const rowEnds = [];
  const placed = bars.map((bar) => {
    const [left, right] = [place(seconds(bar.start)), bar.end ? place(seconds(bar.end)) : 100];
    const free = rowEnds.findIndex((end) => end <= left);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = right;
    const cut = bar.suspend_at && place(seconds(bar.suspend_at));
    return drawBar(bar, left, right, row, cut);
  });
  return h(
    "div.lane",
    { key: host },
    h(
      "div.label",
      hostLink(host),
      state !== "up" && badge(state),
      omitted > 0 && h("small", `+${omitted} more`),
    ),
    h("div.bars", { style: `--rows: ${Math.max(rowEnds.length, 1)}` }, placed),
  );
}

function drawBar(bar, left, right, row, cut) {
  const isOwn = bar.job !== null && bar.name !== null;
  const name =
    bar.job === null ? bar.name || "maintenance" : (bar.name ?? `a job of ${bar.project}`);
  const description = describe(bar, name);
  const attributes = {
    class: `${bar.kind}${isOwn || bar.job === null ? "" : " foreign"}`,
    style: `left: ${left}%; width: ${right - left}%; --row: ${row}`,
    href: isOwn && link(`jobs/${bar.job}`),
    title: description,
    "aria-label": description,
  };
  const isCut = cut !== null && cut < right;
  return h(
    isOwn ? "a.bar" : "div.bar",
    attributes,
    isCut && h("span.suspension", { style: `left: ${((cut - left) / (right - left)) * 100}%` }),
    h("span.name", name, bar.vms > 1 && ` ×${bar.vms}`),
  );
}

function describe(bar, name) {
  return [
    `${name}: ${LEGEND[bar.kind]}`,
    bar.job !== null &&
      `project ${bar.project}, ${counted(bar.cpus, "vCPU")}, ${size(bar.memory_mib)}`,
    `from ${moment(bar.start)}`,
    bar.end ? `until ${moment(bar.end)}` : "with no time limit",
    bar.suspend_at && `to be suspended at ${moment(bar.suspend_at)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
