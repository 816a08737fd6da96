// The words for a bar of the timeline.

import { moment } from "../core/format.js";

/** By the class that draws it. */
export const MEANINGS = {
  running: "running",
  paused: "paused",
  unknown: "host is silent",
  suspension: "to be suspended",
  reservation: "reserved start",
  standing: "standing reservation",
  booking: "planned start",
  maintenance: "maintenance",
};

export const isOwn = (bar) => bar.job !== null && bar.name !== null;

export function barClass({ kind, state }) {
  return kind === "running" && ["paused", "unknown"].includes(state) ? state : kind;
}

/** A job that holds a host may also be starting, migrating and so on. */
export function barStatus(bar) {
  return barClass(bar) === "running" ? bar.state : MEANINGS[barClass(bar)];
}

export function barName({ kind, job, project, name }) {
  if (kind === "maintenance") return name || "maintenance";
  return name ?? `${job === null ? "a reservation" : "a job"} of ${project}`;
}

export function endOf(bar) {
  const suspension = bar.suspend_at ? `; suspended from ${moment(bar.suspend_at)}` : "";
  if (barClass(bar) === "unknown") return "not known";
  if (bar.end) return moment(bar.end) + suspension;
  return (bar.state === "running" ? "no time limit" : "not known") + suspension;
}
