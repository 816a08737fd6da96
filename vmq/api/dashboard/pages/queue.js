// The jobs that wait, in the order in which they should start.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalized, clockTime, moment, shape, span } from "../core/format.js";
import { isSameDay } from "../core/dates.js";
import { now } from "../core/state.js";
import { ownerOf } from "../jobs/job_table.js";
import { startEstimate } from "../jobs/status.js";
import { heading, jobLink, prose, quiet } from "../widgets/basics.js";
import { PAGE_SIZE, offsetWithin, pager, table } from "../widgets/table.js";

const CAUSES = {
  cpus: "Not enough vCPUs are free",
  memory: "Not enough memory is free",
  disk: "Not enough disk space is free",
  resource: "A device or other resource that it needs is in use",
  quota: "A quota is used up",
  no_host: "No suitable host is working",
  priority: "The free room is kept for a job ahead of it",
  reserved: "It waits for the time that it has booked",
};
const OPTIONS = { key: (entry) => entry.id, none: "No job is waiting." };

const isHidden = (entry) => entry.name === "-";

const COLUMNS = {
  Job: (entry) => [
    isHidden(entry) ? quiet("Someone else's") : jobLink(entry.id, entry.name),
    " ",
    quiet(`#${entry.id}`),
  ],
  Starts: start,
  Owner: (entry) => (isHidden(entry) ? quiet(`in ${entry.project}`) : ownerOf(entry)),
  Size: shape,
  Limit: (entry) => (entry.time_s ? span(entry.time_s) : "none"),
  "Why it waits": (entry) =>
    prose(isHidden(entry) ? CAUSES[entry.cause] : capitalized(entry.reason)),
};

export const title = () => "Queue";

export function load({ query }) {
  return get("overview/queue", { offset: offsetWithin(query, Infinity), limit: PAGE_SIZE });
}

export function view({ entries, offset, total }) {
  return [
    heading("Queue"),
    h(
      "p.quiet",
      "In the order in which they should start, if every job runs to its limit and no other arrives.",
    ),
    h("div.card", table(entries, COLUMNS, OPTIONS), pager(offset, total)),
  ];
}

export function briefQueue({ entries }) {
  return table(
    entries,
    {
      ...COLUMNS,
      Owner: null,
      Size: null,
      Limit: null,
      Starts: (entry) => startEstimate(entry) ?? quiet("not known"),
    },
    OPTIONS,
  );
}

function start(entry) {
  const at = entry.estimated_start;
  if (!at) return quiet("not known yet");
  return [
    startEstimate(entry),
    " ",
    quiet(`(${isSameDay(at, now()) ? clockTime(at) : moment(at)})`),
  ];
}
