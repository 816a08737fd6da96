// One job, array or task.

import { get, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { link } from "../core/route.js";
import { accessTabs, accessViews, wakeOnArrival } from "../jobs/access.js";
import { notes, underWay } from "../jobs/notes.js";
import { snapshotsCard } from "../jobs/snapshots.js";
import { hasEnded, statusBadge } from "../jobs/status.js";
import { summary } from "../jobs/summary.js";
import { loadTasks } from "../jobs/tasks.js";
import { jobButtons } from "../jobs/verb_buttons.js";
import { heading } from "../widgets/basics.js";
import { filter } from "../widgets/filters.js";
import { Selection } from "../widgets/selection.js";

const EVENTS = 100;

export const title = (data) => data?.job.name ?? "Job";

export const open = () => ({ selection: new Selection(), opened: new Set(), lastTab: null });

export async function load({ item, query }, local) {
  const details = await get(path`overview/jobs/${item}`);
  const { job } = details;
  const data = { ...details, vm: job.vms[Number(query.vm)] ?? job.vms[0] };
  const tab = tabOf(data, query);
  const [events, tasks, snapshots] = await Promise.all([
    get("events", { job: job.id, limit: EVENTS }),
    job.tasks && loadTasks(job, query),
    tab === "snapshots" ? get(path`vms/${data.vm.id}/snapshots`) : undefined,
    wakeOnArrival(data, tab, local),
  ]);
  return { ...data, events, ...tasks, snapshots };
}

export function view(data, { query }, local) {
  const { job } = data;
  const tab = tabOf(data, query);
  const vms = job.vms.map((vm, index) => [String(index), vm.name]);
  return [
    heading([job.name, statusBadge(job)], jobButtons(job, underWay(data).length > 0)),
    notes(data),
    (tabsOf(data).size > 1 || vms.length > 1) &&
      h("div.tabs", tabBar(data, tab, query), vms.length > 1 && filter("VM", query, "vm", vms)),
    tab === "" && summary(data, query, local),
    tab === "snapshots" && snapshotsCard(data),
    accessViews(data, tab, local.opened),
  ];
}

function tabsOf(data) {
  const { job, has_disk } = data;
  const snapshots = has_disk && !job.zone && !hasEnded(job) && "Snapshots";
  const tabs = { "": "Summary", ...accessTabs(data), snapshots };
  return new Map(Object.entries(tabs).filter(([, label]) => label));
}

const tabOf = (data, { tab }) => (tabsOf(data).has(tab) ? tab : "");

function tabBar(data, current, { vm }) {
  const tabs = [...tabsOf(data)].map(([tab, label]) => {
    const href = link(`jobs/${data.job.id}`, { tab, vm });
    return h("a", { key: tab, href, "aria-current": tab === current && "page" }, label);
  });
  return h("nav", { "aria-label": "Views of the job" }, tabs);
}
