// What a job's owner should know first: why it waits, what is under way, and what went wrong.

import { h } from "../core/dom.js";
import { moment, percent, relative, spaced } from "../core/format.js";
import { now } from "../core/state.js";
import { callout } from "../widgets/basics.js";
import { UNSUCCESSFUL, isDown, reasonOf, waitsToResume } from "./status.js";

/** For the kinds of operation whose name is not one already. */
const NOUNS = {
  suspend: "suspension",
  resume: "resumption",
  unpause: "unpausing",
  destroy: "deletion",
  migrate: "migration",
  clean_up: "clean-up",
  save_image: "saving of an image",
  remove_snapshot: "removal of a snapshot",
  change_cdrom: "change of the CD-ROM",
};

const nameOf = ({ kind, vm }) => `the ${NOUNS[kind] ?? spaced(kind)} of ${vm}`;

export const underWay = ({ operations }) => operations.filter(({ state }) => state === "pending");

export function notes(details) {
  const { job, operations } = details;
  const isExplained = ({ error }) => job.stop_reason?.includes(error);
  const failure = operations.find((each) => each.state === "failed" && !isExplained(each));
  const [pending] = underWay(details);
  const [diskWarning] = job.vms.map((vm) => vm.disk_warning).filter(Boolean);
  const hasFailed = isDown(job) && UNSUCCESSFUL.includes(job.result) && job.result !== "cancelled";
  return h(
    "div.stack.notes",
    { "aria-live": "polite" },
    pending && callout("busy", describePending(pending)),
    failure && callout("bad", `${nameOf(failure)} failed: ${failure.error}`),
    job.wait_reason && job.stop_reason && callout("waiting", job.stop_reason),
    reasonOf(job) &&
      !(pending && job.reason === job.stop_reason) &&
      callout(hasFailed ? "bad" : "waiting", withEstimate(job)),
    job.hint && callout("waiting", job.hint),
    diskWarning && details.has_disk && callout("waiting", diskWarning),
    job.idle_suspension &&
      callout("waiting", `nobody is using it, so it will be suspended ${at(job.idle_suspension)}`),
    job.estimated_suspension && callout("waiting", describeSuspension(job)),
  );
}

const at = (time) => `${relative(time, now())} (${moment(time)})`;

function describePending(operation) {
  const { progress } = operation;
  return `${nameOf(operation)} is under way${progress ? `: ${percent(progress)}` : ""}…`;
}

function describeSuspension({ estimated_suspension, reservation }) {
  const cause = reservation ? `when ${reservation} ends` : "since its room is booked";
  return `it will be suspended ${at(estimated_suspension)}, ${cause}`;
}

function withEstimate(job) {
  if (!job.in_queue || job.tasks) return reasonOf(job);
  const waits = `${waitsToResume(job) ? "waiting to resume" : "not started yet"}: ${job.reason}`;
  if (!job.estimated_start) return waits;
  const roughly = job.estimate_is_rough ? "roughly " : "";
  return `${waits}. Its turn should come ${roughly}${at(job.estimated_start)}`;
}
