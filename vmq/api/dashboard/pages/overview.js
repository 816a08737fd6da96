// The first page: the person's own jobs, and then the cluster.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { amounts, number, percent, size, sum } from "../core/format.js";
import { isAdmin, maySubmit, me } from "../core/rights.js";
import { link } from "../core/route.js";
import { state } from "../core/state.js";
import { JOB_COLUMNS, jobTable } from "../jobs/job_table.js";
import { waysToStart } from "../request/ways_to_start.js";
import { card, empty, eventList, heading, usedOf } from "../widgets/basics.js";
import { linkButton } from "../widgets/buttons.js";
import { lanes, legend } from "../widgets/lanes.js";
import { ACTIONS } from "../widgets/table.js";
import { noHosts } from "./hosts.js";
import { briefQueue } from "./queue.js";

const SHOWN = 6;

export const title = () => "Overview";
export const showsOverview = true;

export async function load() {
  const [own, timeline, queue, events] = await Promise.all([
    get("overview/jobs", { user: me(), limit: SHOWN + 1 }),
    get("timeline", { limit: SHOWN }),
    get("overview/queue", { limit: SHOWN }),
    get("events", { limit: SHOWN }),
  ]);
  return { own, timeline, queue, events };
}

export function view({ own, timeline, queue, events }) {
  const all = (section, count) =>
    count > SHOWN && h("a", { href: link(section) }, `All ${number(count)}`);
  if (!sum(Object.values(state.overview.hosts))) {
    return [heading("Overview"), h("div.card", noHosts()), own.length > 0 && ownCard(own)];
  }
  return [
    heading("Overview"),
    ownCard(own),
    h("div.tiles", tiles(state.overview)),
    card("Timeline", [legend(timeline), all("timeline", timeline.total)], lanes(timeline)),
    h(
      "div.columns",
      card("Queue", all("queue", queue.total), briefQueue(queue)),
      card("Latest events", null, eventList(events)),
    ),
  ];
}

function ownCard(jobs) {
  const { Job, State, Size, Time, Note } = JOB_COLUMNS;
  const columns = { Job, State, Size, Time, Note, [ACTIONS]: openButton };
  const all = h(
    "a",
    { href: link("jobs", { mine: true, ended: jobs.length <= SHOWN }) },
    jobs.length > SHOWN ? "All of them" : "Earlier ones",
  );
  return card(
    "Your VMs and commands",
    all,
    jobTable(jobs.slice(0, SHOWN), columns, { none: welcome() }),
  );
}

function openButton(job) {
  const isUsable = job.state === "running" || job.wakes_on_use;
  const hasShell = job.platform?.channels > 0 && !job.command.length && !job.zone;
  return (
    isUsable && hasShell && linkButton("Terminal", link(`jobs/${job.id}`, { tab: "terminal" }))
  );
}

function welcome() {
  if (maySubmit()) {
    return empty(
      "You have none now. Get a VM to work in, or have a command run for you in a fresh one.",
      waysToStart(),
    );
  }
  return state.about.projects.length || isAdmin()
    ? empty(
        "You may look at your projects' jobs, but not start any.",
        linkButton("See the jobs", link("jobs")),
      )
    : empty("You are in no project yet. Ask your teacher or an admin to add you to one.");
}

function tiles({ hosts, jobs, waiting, booked, bookable }) {
  const { up = 0, ...otherHosts } = hosts;
  const { running = 0, queued: _, scheduled, ...otherJobs } = jobs;
  const load = (name, key, format) => {
    const fraction = bookable[key] ? booked[key] / bookable[key] : 0;
    return tile("hosts", name, percent(fraction), usedOf(booked[key], bookable[key], format));
  };
  return [
    tile(
      "hosts",
      "Hosts up",
      number(up),
      h("span", { class: hosts.down && "error" }, amounts(otherHosts)),
    ),
    tile("jobs", "Jobs running", number(running), amounts(otherJobs)),
    tile(
      "queue",
      "Jobs waiting",
      number(waiting),
      scheduled && `${number(scheduled)} with a reservation`,
    ),
    load("vCPUs booked", "cpus", number),
    load("Memory booked", "memory_mib", size),
  ];
}

function tile(section, name, figure, detail) {
  return h(
    "a.card.tile",
    { href: link(section) },
    h("span", name),
    h("strong", figure),
    h("div", detail),
  );
}
