// Adds members to a project: by name, or from a class list.

import { notify } from "../core/actions.js";
import { path, post, upload } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalized, counted, number } from "../core/format.js";
import { may } from "../core/rights.js";
import { facts, prose } from "../widgets/basics.js";
import { ask } from "../widgets/dialog.js";
import { fileField, linesField, selectField } from "../widgets/fields.js";
import { showTokens } from "./tokens.js";

const MAX_NAMED = 30;
const ROLES = {
  member: "starts jobs",
  viewer: "only looks",
  manager: "acts on all jobs, and adds members",
};

export function roleField(form, project) {
  const roles = Object.entries(ROLES).filter(
    ([role]) => role !== "manager" || may("appoint", project),
  );
  return selectField(
    form,
    "role",
    "Role",
    roles.map(([role, what]) => [role, `${capitalized(role)}: ${what}`]),
  );
}

export function askToAddMembers(project) {
  ask({
    title: `Add members to ${project}`,
    values: { role: "member" },
    body: (form) => [
      linesField(form, "names", "Login names", { required: true, hint: "One on each line." }),
      roleField(form, project),
    ],
    label: "Add",
    send: ({ names, role }) => {
      const distinct = new Set(names.split(/[\s,;]+/).filter(Boolean));
      return enrol(
        project,
        [...distinct].map((name) => ({ name, role })),
      );
    },
  });
}

export function askForRoster(project, members) {
  const hint =
    "A CSV file with a column of login names, such as Canvas, Moodle or Blackboard gives. " +
    "You see who is in it before anyone is added.";
  ask({
    title: `Import a roster into ${project}`,
    body: (form) => fileField(form, "file", "Roster", { required: true, hint }),
    label: "Read it",
    send: async ({ file: [file] }, form) => {
      const roster = await upload("POST", path`projects/${project}/roster`, file, form.uploading);
      confirmRoster(project, members, roster);
    },
  });
}

function confirmRoster(project, members, roster) {
  const known = new Set(members.map(({ name }) => name));
  const names = roster.members.map(({ name }) => name);
  const newcomers = names.filter((name) => !known.has(name));
  const skipped = Object.entries(roster.skipped).map(([line, what]) => `line ${line} (${what})`);
  const summary = {
    "Names from the column": roster.name_column,
    "To be added": prose(some(newcomers) || "nobody"),
    "Members already": number(names.length - newcomers.length),
    "Left out": prose(some(skipped)),
  };
  ask({
    title: `Add ${counted(newcomers.length, "member")} to ${project}?`,
    body: () => h("div.card", facts(summary)),
    label: "Add",
    send: () => enrol(project, roster.members),
  });
}

function some(texts) {
  const more = texts.length > MAX_NAMED ? ` and ${number(texts.length - MAX_NAMED)} more` : "";
  return texts.slice(0, MAX_NAMED).join(", ") + more;
}

export async function enrol(project, members) {
  const enrolled = await post(path`projects/${project}/members`, { members });
  const [added, issued] = [
    enrolled.filter((each) => each.is_new),
    enrolled.filter((each) => each.token),
  ];
  if (issued.length) showTokens(project, issued);
  else if (added.length)
    notify(`${counted(added.length, "member")} added; they sign in as they did before`);
}
