// Draws hosts against time.

import { addDays, addSeconds, startOfDay } from "../core/dates.js";
import { h } from "../core/dom.js";
import { DAY_S, HOUR_S, MINUTE_S, clockTime, day, moment, seconds, shape } from "../core/format.js";
import { link } from "../core/route.js";
import { badge, empty, hostLink } from "./basics.js";
import { MEANINGS, barClass, barName, barStatus, endOf, isOwn } from "./bars.js";

const PAST = 1 / 6; // of the time ahead
const STEPS_S = [
  5 * MINUTE_S,
  15 * MINUTE_S,
  30 * MINUTE_S,
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_S),
  ...[1, 2, 3, 7, 14].map((days) => days * DAY_S),
];
const TICK_PX = 70;
const LABEL_PX = 52;
const LETTER_PX = 6.6;
const MAX_NAME_PX = 170;

/** About how wide the bars' area is, from the widths in the styles. */
function areaPx() {
  if (innerWidth < 700) return innerWidth - 58;
  return Math.min(innerWidth - (innerWidth < 1000 ? 0 : 220), 1500) - 216;
}

export function legend({ lanes }) {
  const bars = lanes.flatMap((each) => each.bars);
  const used = new Set(bars.flatMap((bar) => [barClass(bar), bar.suspend_at && "suspension"]));
  const entry = ([kind, text]) =>
    used.has(kind) && h("li", h("span.swatch", { class: kind }), text);
  return h("ul.legend", Object.entries(MEANINGS).map(entry));
}

export function lanes(timeline) {
  if (!timeline.lanes.length) return empty("There is no such host.");
  const [now, until] = [seconds(timeline.now), seconds(timeline.until)];
  const since = now - (until - now) * PAST;
  const place = (at) => Math.min(Math.max((at - since) / (until - since), 0), 1) * 100;
  const labelWidth = (LABEL_PX / areaPx()) * 100;
  const hasRoom = (left) => Math.abs(left - place(now)) > labelWidth && left < 100 - labelWidth / 4;
  const mark = (kind, at, label) =>
    h("div.mark", { class: kind, style: `left: ${place(at)}%` }, label && h("span", label));
  const marks = ticks(since, until).map(({ at, label }) =>
    mark("tick", at, hasRoom(place(at)) && label),
  );
  return h(
    "div.lanes",
    h("div.axis", { "aria-hidden": true }, marks, mark("now", now, "now")),
    timeline.lanes.map((each) => lane(each, place)),
  );
}

/** At round times of the browser's zone, also across a change of its clocks. */
function ticks(since, until) {
  const stepS =
    STEPS_S.find((s) => (until - since) / s <= areaPx() / TICK_PX) ?? (until - since) / 2;
  const days = Math.ceil(stepS / DAY_S);
  const found = [];
  for (let date = startOfDay(since * 1000); seconds(date) < until; date = addDays(date, days)) {
    found.push({ at: seconds(date), label: day(date) });
    for (let intoDayS = stepS; intoDayS < DAY_S; intoDayS += stepS) {
      const time = addSeconds(date, 0);
      time.setSeconds(intoDayS);
      found.push({ at: seconds(time), label: clockTime(time) });
    }
  }
  return found.filter(({ at }) => since <= at && at < until);
}

function lane({ host, state, bars, omitted }, place) {
  const rowEnds = [];
  const drawn = bars.map((bar) => {
    const extent = extentOf(bar, place);
    const free = rowEnds.findIndex((end) => end <= extent.from);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = extent.to;
    return drawBar(bar, extent, row, bar.suspend_at && place(seconds(bar.suspend_at)));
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
    h("div.bars", { style: `--rows: ${Math.max(rowEnds.length, 1)}` }, drawn),
  );
}

/** A bar that is too short for its name has that beside it. `from` and `to` take in both. */
function extentOf(bar, place) {
  const [left, right] = [place(seconds(bar.start)), bar.end ? place(seconds(bar.end)) : 100];
  const name = barName(bar) + (bar.vms > 1 ? ` ×${bar.vms}` : "");
  const nameWidth = ((Math.min(name.length * LETTER_PX, MAX_NAME_PX) + 12) / areaPx()) * 100;
  const extent = { left, right, name, from: left, to: right };
  if (right - left >= nameWidth) return extent;
  if (right + nameWidth <= 100) return { ...extent, side: "name-after", to: right + nameWidth };
  return left >= nameWidth ? { ...extent, side: "name-before", from: left - nameWidth } : extent;
}

function drawBar(bar, { left, right, name, side }, row, cut) {
  const description = describe(bar);
  const attributes = {
    class: [barClass(bar), side, bar.name === null && "foreign"].filter(Boolean).join(" "),
    style: `left: ${left}%; width: ${right - left}%; --row: ${row}`,
    href: isOwn(bar) && link(`jobs/${bar.job}`),
    title: description,
    "aria-label": description,
  };
  const isCut = cut !== null && cut < right;
  return h(
    isOwn(bar) ? "a.bar" : "div.bar",
    attributes,
    isCut && h("span.suspension", { style: `left: ${((cut - left) / (right - left)) * 100}%` }),
    h("span.name", name),
  );
}

function describe(bar) {
  const { cpus, memory_mib } = bar;
  return [
    `${barName(bar)}: ${barStatus(bar)}`,
    bar.project && `project ${bar.project}, ${shape({ cpus, memory_mib })}`,
    `from ${moment(bar.start)}`,
    `until: ${endOf(bar)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
