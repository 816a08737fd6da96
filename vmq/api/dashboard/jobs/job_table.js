// A list of jobs, or of an array's tasks.

import { shape } from "../core/format.js";
import { me } from "../core/rights.js";
import { state } from "../core/state.js";
import { hostLink, jobLink, quiet } from "../widgets/basics.js";
import { table } from "../widgets/table.js";
import { noteCell, statusBadge, timeCell } from "./status.js";

export const JOB_COLUMNS = {
  Job: (job) => [jobLink(job.id, job.name), " ", quiet(`#${job.id}`)],
  State: statusBadge,
  Owner: ownerOf,
  Size: shape,
  Host: hostsOf,
  Time: timeCell,

  Note: noteCell,
};

export function jobTable(jobs, columns, options) {
  return table(jobs, columns, { key: (job) => job.id, ...options });
}

export function ownerOf({ user, project }) {
  const { projects } = state.about;
  const isPlain = projects.length === 1 && projects[0] === project;
  return [user === me() ? "you" : user, !isPlain && quiet(` in ${project}`)];
}

function hostsOf(job) {
  const [first, ...others] = new Set(job.vms.map((vm) => vm.host).filter(Boolean));
  return first && [hostLink(first), others.length > 0 && ` +${others.length}`];
}
