import { get } from "../api.js";
import { h } from "../dom.js";
import { shape, span } from "../format.js";
import { updateQuery } from "../route.js";
import {
  PAGE_SIZE,
  badge,
  button,
  heading,
  hostLink,
  jobLink,
  prose,
  searchBox,
  table,
  when,
} from "../widgets.js";

export function load({ query: { match, ended, host, before } }) {
  return get("overview/jobs", { match, ended, host, before, limit: PAGE_SIZE + 1 });
}

export function view(found, { query, now }) {
  const jobs = found.slice(0, PAGE_SIZE);
  const hasOlder = found.length > jobs.length;
  const columns = {
    Id: (job) => job.id,
    Job: (job) => jobLink(job.id, job.name),
    State: (job) => badge(job.state),
    Owner: (job) => [job.user, h("span.quiet", ` in ${job.project}`)],
    Size: shape,
    Host: hostsOf,
    Time: timeUsed,
    Submitted: (job) => when(job.submitted_at, now),
    Note: (job) => prose(taskCounts(job) || (job.reason ?? job.hint)),
  };
  const onchange = (event) => updateQuery({ ended: event.target.checked, before: null });
  return [
    heading(
      query.host ? `Jobs on ${query.host}` : "Jobs",
      searchBox("Name, user or project", query),
      h(
        "label",
        h("input", { type: "checkbox", checked: Boolean(query.ended), onchange }),
        "Ended too",
      ),
      (hasOlder || query.before) &&
        h(
          "div.pager",
          button("Newest", () => updateQuery({ before: null }), !query.before),
          button("Older", () => updateQuery({ before: jobs.at(-1).id }), !hasOlder),
        ),
    ),
    h(
      "div.card",
      table(jobs, columns, { key: (job) => job.id, none: "None of your projects has such a job." }),
    ),
  ];
}

export function timeUsed(job) {
  return [span(job.time_used_s), job.time_s && h("span.quiet", ` of ${span(job.time_s)}`)];
}

export function taskCounts(job) {
  return Object.entries(job.tasks ?? {})
    .map(([status, count]) => `${count} ${status.replace("_", " ")}`)
    .join(", ");
}

function hostsOf(job) {
  const [first, ...others] = new Set(job.vms.map((vm) => vm.host).filter(Boolean));
  return first ? [hostLink(first), others.length > 0 && ` +${others.length}`] : "–";
}
