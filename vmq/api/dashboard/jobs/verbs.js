// What can be asked of a job, in which states, and what to ask first.

import { mayOnJob } from "../core/rights.js";
import { now } from "../core/state.js";
import { UNSUCCESSFUL, countTasks, hasEnded, waitsToResume } from "./status.js";

const isIn =
  (...states) =>
  (job) =>
    !job.tasks && states.includes(job.state);
const isAlive = isIn("running", "paused");
const hasDevices = (job) => Object.keys(job.devices).length > 0;

function mayBeRetried(job) {
  if (job.zone) return false;
  const isInTime = !hasEnded(job) || job.array !== null || new Date(job.retry_until) > now();
  const hasFailed = job.tasks
    ? countTasks(job, UNSUCCESSFUL) > 0
    : hasEnded(job) && UNSUCCESSFUL.includes(job.result);
  return isInTime && hasFailed;
}

function shutdownConsequence(jobs) {
  const kept = jobs.filter((job) => job.keep).length;
  const [its, it] = jobs.length > 1 ? ["Their", "them"] : ["Its", "it"];
  if (kept === jobs.length)
    return `${its} programs stop. ${its} files stay, and you can start ${it} again.`;
  if (kept)
    return "Their programs stop. Those that do not keep their disk end, and lose their files for good.";
  return `${its} programs stop, and ${its.toLowerCase()} files are deleted for good.`;
}

function destroyConsequence(jobs) {
  if (jobs.length > 1)
    return "They end at once, and all their files and snapshots are deleted for good.";
  const [job] = jobs;
  if (job.tasks) return "Its tasks that have not ended are cancelled.";
  if (!job.first_started_at && job.state !== "starting")
    return "It leaves the queue, and never starts.";
  return "It ends at once, and all its files and snapshots are deleted for good.";
}

/** `consequence(jobs)` is for those that cannot be undone. */
const VERBS = [
  {
    verb: "start",
    label: "Start",
    help: "Boot it from its disk",
    suits: (job) =>
      isIn("stopped")(job) || (hasEnded(job) && job.disk_expires_at && job.array === null),
  },
  {
    verb: "resume",
    label: "Resume",
    help: "Go on where it was, once there is room",
    suits: (job) => isIn("suspended")(job) && !job.in_queue,
  },
  {
    verb: "suspend",
    label: "Stop waiting",
    help: "Leave the queue, and stay suspended",
    suits: waitsToResume,
  },
  { verb: "retry", label: "Retry", help: "Run again what did not succeed", suits: mayBeRetried },
  {
    verb: "hold",
    label: "Hold",
    help: "Keep it from starting",
    suits: (job) => (job.tasks ? job.tasks.queued > 0 : job.state === "queued"),
  },
  {
    verb: "release",
    label: "Release",
    help: "Let it start again",
    suits: (job) => (job.tasks ? job.tasks.held > 0 : job.state === "held"),
  },
  { verb: "pause", label: "Pause", help: "Freeze it. It keeps its room", suits: isIn("running") },
  { verb: "unpause", label: "Unpause", help: "Let it go on", suits: isIn("paused") },
  {
    verb: "suspend",
    label: "Suspend",
    help: "Save it as it is, stop its clock, and give its room to others",
    suits: (job) => isAlive(job) && !hasDevices(job),
  },
  {
    verb: "reboot",
    label: "Reboot",
    suits: (job) => isIn("running")(job) && !job.command.length,
    consequence: () => "Running programs stop, and work that is not saved is lost. Files stay.",
  },
  { verb: "shutdown", label: "Shut down", suits: isAlive, consequence: shutdownConsequence },
  {
    verb: "destroy",
    label: "Destroy",
    suits: (job) => !hasEnded(job) || job.disk_expires_at,
    consequence: destroyConsequence,
  },
];

/** Each verb that suits any of these jobs, with those that it suits. */
export function verbsFor(jobs) {
  const allowed = jobs.filter((job) => mayOnJob("control", job));
  const each = VERBS.map((verb) => ({ ...verb, jobs: allowed.filter(verb.suits) }));
  return each.filter((verb) => verb.jobs.length);
}
