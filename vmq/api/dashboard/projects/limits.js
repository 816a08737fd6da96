// The forms for a member's limits, and for a project's.

import { patch, path, post, remove } from "../core/api.js";
import { h } from "../core/dom.js";
import { HOUR_S } from "../core/format.js";
import { go, link } from "../core/route.js";
import { ask } from "../widgets/dialog.js";
import { NAME, checkField, fieldRow, numberField, numberOf, textField } from "../widgets/fields.js";

// `name` is the API's, and `unit` is how many of the API's units one of the form's is.
const CPUS = { name: "max_cpus", label: "vCPUs", unit: 1 };
const MEMORY = { name: "max_memory_mib", label: "Memory, in GiB", unit: 1024 };
const JOBS = { name: "max_jobs", label: "Jobs at once", unit: 1 };
const STORAGE = { name: "max_storage_mib", label: "Storage, in GiB", unit: 1024 };
const TIME = { name: "ttl_s", label: "Longest time limit, in hours", unit: HOUR_S };

const OF_A_MEMBER = [CPUS, MEMORY, JOBS];
const OF_EACH_MEMBER = OF_A_MEMBER.map((limit) => ({ ...limit, name: `user_${limit.name}` }));
const OF_A_PROJECT = [CPUS, MEMORY, STORAGE];
const TERMS = [...OF_A_PROJECT, ...OF_EACH_MEMBER, TIME];

export function askForMemberLimits({ project, user, limits, own }, deviceKinds) {
  const target = path`projects/${project}/limits/${user}`;
  const devices = deviceLimits(deviceKinds, limits);
  const all = [...OF_A_MEMBER, ...devices];
  ask({
    title: `Limits of ${user}`,
    values: formValues(all, limits),
    body: (form) => [
      h("p", "How much of the project they may use at once. A job beyond that waits."),
      !form.values.resets && limitFields(form, all),
      own.length > 0 &&
        checkField(form, "resets", "Go back to the project's limits for each member"),
    ],
    label: "Save",
    send: (values) =>
      values.resets ? remove(target) : patch(target, changes(all, values, limits)),
  });
}

export function askForTerms(project, deviceKinds) {
  const { name, isolated, warm, rights } = project;
  const devices = deviceLimits(deviceKinds, project);
  const all = [...TERMS, ...devices];
  const otherRights = rights.filter((right) => right !== "at");
  ask({
    title: `Settings of ${name}`,
    values: { ...formValues(all, project), isolated, warm, mayReserve: rights.includes("at") },
    body: (form) => [
      h("h3", "The whole project may use"),
      limitFields(form, OF_A_PROJECT),
      devices.length > 0 && limitFields(form, devices, { placeholder: "none" }),
      h("h3", "Each member may use"),
      limitFields(form, OF_EACH_MEMBER),
      limitFields(form, [TIME], { required: true, placeholder: "" }),
      isolationField(form),
      checkField(form, "mayReserve", "It may reserve room ahead"),
      checkField(form, "warm", "Its commands start warm, unless they say otherwise"),
    ],
    label: "Save",
    send: (values) =>
      patch(path`projects/${name}`, {
        ...changes(all, values, project),
        isolated: values.isolated,
        warm: values.warm,
        rights: values.mayReserve ? [...otherRights, "at"] : otherRights,
      }),
  });
}

export function askForProject() {
  ask({
    title: "New project",
    values: { isolated: true },
    body: (form) => [
      textField(form, "name", "Name", { ...NAME, required: true }),
      isolationField(form),
    ],
    label: "Add",
    send: async ({ name, isolated }) => {
      await post(path`projects/${name}`, { isolated });
      go(link("members", { project: name }));
    },
  });
}

function isolationField(form) {
  const hint = "Members see and act on only their own jobs and data, as in a course.";
  return checkField(form, "isolated", "Isolated", { hint });
}

function limitFields(form, limits, options) {
  const field = ({ name, label, unit }) => {
    const step = unit > 1 ? "any" : 1;
    return numberField(form, name, label, { min: 0, step, placeholder: "no limit", ...options });
  };
  return fieldRow(limits.map(field));
}

function deviceLimits(kinds, { devices }) {
  const limit = (kind) => ({ name: `device-${kind}`, label: `Devices: ${kind}`, unit: 1, kind });
  return [...new Set([...kinds, ...Object.keys(devices)])].map(limit);
}

const valueIn = (stored, { name, kind }) => (kind ? stored.devices[kind] : stored[name]) ?? null;

function formValues(limits, stored) {
  const shown = (limit) =>
    valueIn(stored, limit) === null ? "" : valueIn(stored, limit) / limit.unit;
  return Object.fromEntries(limits.map((limit) => [limit.name, shown(limit)]));
}

/** Only those that were changed, so that a member's others go on following the project's. */
function changes(limits, values, stored) {
  const changed = {};
  for (const limit of limits) {
    const value = numberOf(values[limit.name], limit.unit);
    if (value === valueIn(stored, limit)) continue;
    // The devices are sent together, and JSON leaves out one that is undefined.
    if (limit.kind)
      changed.devices = {
        ...(changed.devices ?? stored.devices),
        [limit.kind]: value ?? undefined,
      };
    else changed[limit.name] = value;
  }
  return changed;
}
