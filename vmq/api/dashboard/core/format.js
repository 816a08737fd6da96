// Formats numbers, sizes and times.

const SIZE_UNITS = [
  ["TiB", 1024 ** 2],
  ["GiB", 1024],
  ["MiB", 1],
  ["KiB", 1 / 1024],
];
export const [MINUTE_S, HOUR_S, DAY_S] = [60, 3600, 86400];
const SPAN_UNITS = [
  ["day", DAY_S],
  ["hour", HOUR_S],
  ["minute", MINUTE_S],
  ["second", 1],
];

export const seconds = (time) => new Date(time) / 1000;
export const number = (value) => value.toLocaleString(undefined, { maximumFractionDigits: 1 });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** `timed_out` becomes `timed out`. */
export const spaced = (name) => name.replaceAll("_", " ");

/** 0% and 100% mean none and all, and are never reached by rounding. */
export function percent(fraction) {
  const rounded = Math.round(fraction * 100);
  return `${fraction > 0 && fraction < 1 ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}

export function size(mib) {
  const [unit, unitMib] = SIZE_UNITS.find(([, unitMib]) => mib >= unitMib) ?? SIZE_UNITS.at(-1);
  return mib ? `${number(mib / unitMib)} ${unit}` : "0";
}

export const sizeOfBytes = (bytes) => size(bytes / 1024 ** 2);

/** Each unit with its count, without those that are 0. */
export function spanParts(spanS) {
  let rest = Math.max(Math.round(spanS), 0);
  const parts = SPAN_UNITS.map(([unit, unitS]) => {
    const count = Math.floor(rest / unitS);
    rest %= unitS;
    return { unit, count };
  });
  return parts.some(({ count }) => count) ? parts.filter(({ count }) => count) : parts.slice(-1);
}

/** The two largest units, like `2h 30m`. */
export function span(spanS) {
  const parts = spanParts(spanS < HOUR_S ? spanS : spanS - (spanS % MINUTE_S)).slice(0, 2);
  return parts.map(({ unit, count }) => count + unit[0]).join(" ");
}

/** Like `2 hours 30 minutes`. */
export function longSpan(spanS) {
  const parts = spanParts(spanS).slice(0, 2);
  return parts.map(({ unit, count }) => counted(count, unit)).join(" ");
}

export function relative(time, now) {
  const aheadS = seconds(time) - seconds(now);
  if (Math.abs(aheadS) < 2) return "now";
  const roundedS = Math.abs(aheadS) < 60 ? aheadS : Math.round(aheadS / 60) * 60;
  return aheadS > 0 ? `in ${span(roundedS)}` : `${span(-roundedS)} ago`;
}

function formatter(style) {
  const format = new Intl.DateTimeFormat(undefined, style);
  return (time) => format.format(new Date(time));
}

export const clockTime = formatter({ timeStyle: "short" });
export const day = formatter({ month: "short", day: "numeric" });
export const weekday = formatter({ weekday: "short" });
export const month = formatter({ month: "long", year: "numeric" });
export const date = formatter({ dateStyle: "medium" });
export const moment = (time) => `${weekday(time)} ${day(time)}, ${clockTime(time)}`;

export function shape({ count = 1, cpus, memory_mib }) {
  return `${count > 1 ? `${count} × ` : ""}${counted(cpus, "vCPU")}, ${size(memory_mib)}`;
}

/** `{ gpu: 2 }` becomes `2 gpu`. */
export function amounts(counts) {
  const each = Object.entries(counts ?? {}).map(([name, n]) => `${number(n)} ${spaced(name)}`);
  return each.join(", ");
}
