// How a job stands, in a word or two.

import { h } from "../core/dom.js";
import { amounts, span, sum } from "../core/format.js";
import { badge, prose, when } from "../widgets/basics.js";

export const STATES = [
  "queued",
  "held",
  "scheduled",
  "starting",
  "running",
  "paused",
  "suspending",
  "suspended",
  "resuming",
  "migrating",
  "stopping",
  "stopped",
  "unknown",
  "done",
];
export const RESULTS = ["succeeded", "failed", "timed_out", "cancelled", "lost"];
export const UNSUCCESSFUL = RESULTS.slice(1);
const ENDED = ["done", "cancelled", "failed"];

export const hasEnded = (job) => ENDED.includes(job.state);
export const isDown = (job) => hasEnded(job) || job.state === "stopped";
export const waitsToResume = (job) => job.state === "suspended" && job.in_queue;
export const countTasks = (job, statuses) => sum(statuses.map((each) => job.tasks[each] ?? 0));

/** Once a job has ended, its result says more than its state. */
export function statusOf(job) {
  if (waitsToResume(job)) return "waiting to resume";
  if (job.state === "suspended" && job.wakes_on_use) return "asleep";
  return (hasEnded(job) && job.result) || job.state;
}

export const statusBadge = (job) => badge(statusOf(job));

export const timeLeftS = (job) => Math.max(job.time_s - job.time_used_s, 0);

export function timeCell(job) {
  if (job.ended_at) return ["ended ", when(job.ended_at)];
  if (job.tasks || isDown(job)) return "";
  if (!job.time_s) return job.time_used_s > 0 && `ran ${span(job.time_used_s)}`;
  return job.time_used_s > 0 ? `${span(timeLeftS(job))} left` : `up to ${span(job.time_s)}`;
}

export function startEstimate({ estimated_start, estimate_is_rough }) {
  return estimated_start && [estimate_is_rough && "roughly ", when(estimated_start)];
}

/** That the guest of a command has powered off is no news, but how the command ended is. */
export function reasonOf({ result, exit_status, reason }) {
  if (exit_status === null || !["succeeded", "failed"].includes(result)) return reason;
  return exit_status ? `the command failed with exit status ${exit_status}` : null;
}

export function noteCell(job) {
  const start = job.in_queue && startEstimate(job);
  const text = job.tasks ? amounts(job.tasks) : (reasonOf(job) ?? job.hint);
  return [start && h("div", "Starts ", start), prose(text)];
}

/** A command from the form is one line for a shell. */
export function commandText({ command }) {
  const isScript = command.length === 3 && command[0] === "sh" && command[1] === "-c";
  return isScript ? command[2] : command.map(shellQuoted).join(" ");
}

export function shellQuoted(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
