import { get } from "../api.js";
import { h } from "../dom.js";
import { capitalized, shape, span } from "../format.js";
import { PAGE_SIZE, badge, heading, jobLink, pager, prose, table, when } from "../widgets.js";

const MAX_ENTRIES = 10_000; // the most that the API lists
const OPTIONS = { key: (entry) => entry.id, none: "No job is waiting." };

export async function load({ query }) {
  const offset = Number(query.offset ?? 0);
  const entries = await get("queue", { limit: Math.min(offset + PAGE_SIZE, MAX_ENTRIES) });
  return entries.slice(offset);
}

export function view(entries, context) {
  const { Job, Why, Starts } = briefColumns(context);
  const columns = {
    "#": (entry) => entry.position,
    Job,
    State: (entry) => badge(entry.state),
    Project: (entry) => entry.project,
    Size: shape,
    Limit: (entry) => (entry.time_s ? span(entry.time_s) : "none"),
    Submitted: (entry) => when(entry.submitted_at, context.now),
    Starts,
    Why,
  };
  return [
    heading("Queue", pager(context.query, Math.min(context.overview.waiting, MAX_ENTRIES))),
    h("div.card", table(entries, columns, OPTIONS)),
  ];
}

export function briefQueue(entries, context) {
  return table(entries, briefColumns(context), OPTIONS);
}

function briefColumns({ about, now }) {
  const isOwn = (entry) => about.admin || about.projects.includes(entry.project);
  const cause = (entry) => entry.cause && `Waits for: ${entry.cause.replace("_", " ")}`;
  return {
    Job: (entry) =>
      isOwn(entry) ? jobLink(entry.id, entry.name) : h("span.quiet", `a job of ${entry.project}`),
    Starts: (entry) => [entry.estimate_is_rough ? "roughly " : "", when(entry.estimated_start, now)],
    Why: (entry) => prose(isOwn(entry) ? capitalized(entry.reason) : cause(entry)),
  };
}
