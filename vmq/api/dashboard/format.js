// Formats numbers, sizes and times.

const SIZE_UNITS = [
  ["TiB", 1024 ** 2],
  ["GiB", 1024],
  ["MiB", 1],
];
const SPAN_UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
];

export const seconds = (time) => Date.parse(time) / 1000;
export const number = (value) => value.toLocaleString(undefined, { maximumFractionDigits: 1 });

/** 0% and 100% mean none and all, and are never reached by rounding. */
export function percent(fraction) {
  const rounded = Math.round(fraction * 100);
  return `${fraction > 0 && fraction < 1 ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function size(mib) {
  const [unit, unitMib] = SIZE_UNITS.find(([, unitMib]) => mib >= unitMib) ?? SIZE_UNITS.at(-1);
  return `${number(mib / unitMib)} ${unit}`;
}

/** The two largest units, like `2h 30m`. */
export function span(spanS) {
  let rest = Math.max(Math.round(spanS), 0);
  const parts = SPAN_UNITS.map(([unit, unitS]) => {
    const count = Math.floor(rest / unitS);
    rest %= unitS;
    return count ? `${count}${unit}` : "";
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? "0s"
    : parts
        .slice(first, first + 2)
        .join(" ")
        .trim();
}

/** `now` is the cluster's time, since the browser's may be wrong. */
export function relative(time, now) {
  const aheadS = seconds(time) - seconds(now);
  if (Math.abs(aheadS) < 2) return "now";
  const roundedS = Math.abs(aheadS) < 60 ? aheadS : Math.round(aheadS / 60) * 60;
  return aheadS > 0 ? `in ${span(roundedS)}` : `${span(-roundedS)} ago`;
}

export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** The API writes the times in its sentences in UTC. */
export function inLocalTime(text) {
  const style = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  return text.replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, (time) =>
    new Date(time).toLocaleString(undefined, style),
  );
}

export function shape({ count, cpus, memory_mib }) {
  return `${count > 1 ? `${count} × ` : ""}${counted(cpus, "vCPU")}, ${size(memory_mib)}`;
}
