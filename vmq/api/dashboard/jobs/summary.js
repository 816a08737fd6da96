// The first tab of a job's page.

import { h } from "../core/dom.js";
import { amounts, shape, size, spaced } from "../core/format.js";
import {
  badge,
  card,
  eventList,
  facts,
  hostLink,
  jobLink,
  prose,
  quiet,
  whenExactly,
} from "../widgets/basics.js";
import { pagedTable, table } from "../widgets/table.js";
import { useCard } from "./access.js";
import { changeButtons } from "./changes.js";
import { ownerOf } from "./job_table.js";
import { outputCards } from "./results.js";
import { commandText, hasEnded } from "./status.js";
import { taskCards } from "./tasks.js";
import { timeCard } from "./time_limit.js";

const CONDITIONS = {
  success: "to succeed",
  any: "to end",
  failure: "not to succeed",
  each: "to succeed, task by task",
};

export function summary(data, query, local) {
  const { job, vm, events } = data;
  const details = [timeCard(data), card("Details", changeButtons(data), facts(factsOf(data)))];
  const work = [
    job.tasks && taskCards(data, query, local),
    vm?.host && outputCards(job, vm, query),
    job.vms.length > 1 && vmCard(job, query),
  ];
  // A command is watched for what it does, and a VM is looked after.
  const isAboutWork = job.tasks || (job.command.length > 0 && job.first_started_at);
  const [first, second] = isAboutWork ? [work, details] : [details, work];
  return h(
    "div.columns",
    h("div.stack", useCard(data), job.awaits.length > 0 && awaitedCard(job), first),
    h("div.stack", second, card("Events", null, eventList(events))),
  );
}

function awaitedCard(job) {
  const columns = {
    Job: (each) => jobLink(each.job, each.name),
    "It needs that": (each) => CONDITIONS[each.condition],
    "So far": (each) => (each.result ? badge(each.result) : "no result"),
    Met: (each) => (each.is_met ? "yes" : each.result ? "no" : "not yet"),
  };
  const key = (each) => `${each.job} ${each.condition}`;
  return card("What it waits for", null, table(job.awaits, columns, { key }));
}

function vmCard(job, query) {
  const columns = {
    VM: (vm) => vm.name,
    State: (vm) => badge(vm.state),
    Host: (vm) => vm.host && hostLink(vm.host),
    Addresses: (vm) => vm.addresses.join(", "),
    "Exit status": job.command.length > 0 && ((vm) => vm.exit_status),
  };
  return card("VMs", null, pagedTable(job.vms, query, columns, { key: (vm) => vm.id }));
}

function factsOf({ job, has_disk }) {
  const only = job.vms.length === 1 ? job.vms[0] : null;
  const attempts = job.earlier_attempts.map((id, index) => [
    index > 0 && ", ",
    jobLink(id, `attempt ${index + 1}`),
  ]);
  return {
    Command: job.command.length > 0 && h("code.prose", commandText(job)),
    Result: job.result && spaced(job.result),
    "Exit status": job.exit_status,
    Array: job.array && jobLink(job.array, `#${job.array}`),
    Entry: prose(job.entry),
    Earlier: attempts.length > 0 && attempts,
    Id: job.id,
    Owner: ownerOf(job),
    Image: job.image,
    Start: job.warm
      ? "warm, from a template"
      : job.cold_reason && ["cold", quiet(prose(job.cold_reason))],
    Size: shape(job),
    Disk: describeDisk(job, has_disk),
    Devices: amounts(job.devices),
    Datasets: job.datasets.join(", "),
    Reservation: job.reservation,
    Quota: job.quota === "private" && "private",
    Zone: job.zone,
    Host: only?.host && hostLink(only.host),
    Addresses: only?.addresses.join(", "),
    Submitted: whenExactly(job.submitted_at),
    Started: whenExactly(job.started_at),
    Ended: whenExactly(job.ended_at),
  };
}

function describeDisk(job, hasDisk) {
  if (job.disk_expires_at)
    return [`${size(job.disk_mib)}, to be deleted `, whenExactly(job.disk_expires_at)];
  if (hasEnded(job))
    return job.tasks || hasDisk ? null : job.first_started_at ? "deleted" : "never made";
  return `${size(job.disk_mib)}, ${job.keep ? "kept until it is destroyed" : "deleted when it ends"}`;
}
