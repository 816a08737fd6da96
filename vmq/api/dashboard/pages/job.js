import { get, post } from "../api.js";
import { readable, tail } from "../console.js";
import { h } from "../dom.js";
import { capitalized, counted, shape, size } from "../format.js";
import { updateQuery } from "../route.js";
import {
  PAGE_SIZE,
  badge,
  button,
  card,
  choice,
  empty,
  eventList,
  heading,
  hostLink,
  pager,
  prose,
  table,
  when,
} from "../widgets.js";
import { taskCounts, timeUsed } from "./jobs.js";

const EVENTS = 100;
const HOUR_S = 3600;
const STREAMS = ["stdout", "stderr", "console"];
const ENDED = ["done", "cancelled", "failed"];
const VERBS = {
  queued: ["hold"],
  held: ["release"],
  running: ["pause", "suspend", "reboot", "shutdown"],
  paused: ["unpause", "suspend", "shutdown"],
  suspended: ["resume"],
  stopped: ["start"],
};
const ARRAY_VERBS = { queued: ["hold"], held: ["release"] };
const WARNINGS = {
  reboot: "Its programs are stopped.",
  shutdown: "Unless it was submitted with --keep, that ends it and deletes its disks.",
  destroy: "Its disks are deleted.",
};

export async function load({ item, query }, previous) {
  const job = await get(`jobs/${item}`);
  const vm = job.vms[Number(query.vm)] ?? job.vms[0];
  const defaultStream = job.command.length ? "stdout" : "console";
  const stream = STREAMS.includes(query.stream) ? query.stream : defaultStream;
  const [events, output] = await Promise.all([
    get("events", { job: job.id, limit: EVENTS }),
    vm && tail(vm.id, stream, previous?.output),
  ]);
  return { job, events, output };
}

export function view({ job, events, output }, { query, now, act }) {
  const offset = Number(query.offset ?? 0);
  const vmColumns = {
    VM: (vm) => vm.name,
    State: (vm) => badge(vm.state),
    Host: (vm) => (vm.host ? hostLink(vm.host) : "–"),
    Addresses: (vm) => vm.addresses.join(", ") || "–",
    ...(job.command.length && { "Exit status": (vm) => vm.exit_status ?? "–" }),
  };
  const vms = job.vms.slice(offset, offset + PAGE_SIZE);
  return [
    heading([job.name, badge(job.state)], actions(job, act)),
    job.wait_reason && job.stop_reason && h("p.reason", prose(capitalized(job.stop_reason))),
    job.reason && h("p.reason", prose(capitalized(job.reason))),
    job.hint && h("p.reason", prose(capitalized(job.hint))),
    h(
      "dl.card.facts",
      Object.entries(facts(job, now)).map(
        ([name, value]) => value && h("div", h("dt", name), h("dd", value)),
      ),
    ),
    h(
      "div.columns",
      h(
        "div.stack",
        output
          ? [
              outputCard(job, output, query),
              card(
                counted(job.count, "VM"),
                pager(query, job.count),
                table(vms, vmColumns, { key: (vm) => vm.id }),
              ),
            ]
          : card(job.tasks ? "Tasks" : "VMs", null, empty(taskCounts(job) || "It has none.")),
      ),
      card("Events", null, eventList(events, now)),
    ),
  ];
}

function outputCard(job, output, query) {
  const names = job.vms.map((vm, index) => [String(index), vm.name]);
  const streams = STREAMS.map((stream) => [stream, stream]);
  return card(
    job.command.length ? "Output" : "Console",
    [
      job.command.length > 0 &&
        choice("Stream", output.stream, streams, (stream) => updateQuery({ stream })),
      job.count > 1 && choice("VM", query.vm ?? "0", names, (vm) => updateQuery({ vm })),
    ],
    output.length
      ? h("div.console", { tabindex: 0, "data-follows": true }, h("pre", readable(output)))
      : empty("It has printed nothing."),
  );
}

function facts(job, now) {
  const time = (at) => at && when(at, now);
  return {
    Id: String(job.id),
    Result: job.result?.replace("_", " "),
    Owner: `${job.user} in ${job.project}`,
    Zone: job.zone,
    Image: job.image,
    Command: job.command.length > 0 && h("code", prose(job.command.join(" "))),
    Size: shape(job),
    Disk: size(job.disk_mib) + (job.keep ? ", kept" : ""),
    Devices: Object.entries(job.devices)
      .map(([kind, count]) => `${count} ${kind}`)
      .join(", "),
    Quota: job.quota,
    Time: timeUsed(job),
    Submitted: time(job.submitted_at),
    "Estimated suspension": time(job.estimated_suspension),
    [job.estimate_is_rough ? "Roughly estimated start" : "Estimated start"]: time(
      job.estimated_start,
    ),
    Started: time(job.started_at),
    Ended: time(job.ended_at),
    "Disk is deleted": time(job.disk_expires_at),
  };
}

function actions(job, act) {
  const hasEnded = ENDED.includes(job.state);
  const isPossible = (verb) => verb !== "suspend" || !Object.keys(job.devices).length;
  const verbs = hasEnded
    ? job.disk_expires_at
      ? ["start", "destroy"]
      : []
    : [...((job.tasks ? ARRAY_VERBS : VERBS)[job.state] ?? []).filter(isPossible), "destroy"];
  const ask = (verb) => {
    const isConfirmed =
      !WARNINGS[verb] || confirm(`${capitalized(verb)} ${job.name}? ${WARNINGS[verb]}`);
    if (isConfirmed) act(() => post(`jobs/${job.id}/${verb}`));
  };
  const extend = () => act(() => post(`jobs/${job.id}/extend`, { span_s: HOUR_S }));
  return [
    !hasEnded && job.time_s && button("Extend by 1h", extend),
    // The key keeps a button from turning into another under the focus.
    verbs.map((verb) =>
      h(
        "button",
        { key: verb, class: verb === "destroy" && "danger", onclick: () => ask(verb) },
        capitalized(verb),
      ),
    ),
  ];
}
