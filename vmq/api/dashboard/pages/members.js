// A project's members, and what they and it may use.

import { get, path, post, remove } from "../core/api.js";
import { h } from "../core/dom.js";
import { amounts, longSpan, number, size, sizeOfBytes } from "../core/format.js";
import { isAdmin, may, me } from "../core/rights.js";
import { link } from "../core/route.js";
import { state } from "../core/state.js";
import { chosenProject, projectFilter } from "../projects/chooser.js";
import { askForRoster, askToAddMembers, enrol, roleField } from "../projects/enrolment.js";
import { askForMemberLimits, askForProject, askForTerms } from "../projects/limits.js";
import { showToken } from "../projects/tokens.js";
import { card, empty, facts, heading, quiet, usedOf } from "../widgets/basics.js";
import { actionButton, button } from "../widgets/buttons.js";
import { ask, askFirst } from "../widgets/dialog.js";
import { searchBox } from "../widgets/filters.js";
import { ACTIONS, pagedTable } from "../widgets/table.js";

export const title = () => "Members";
export const refreshMs = 5000;

export async function load({ query }) {
  const all = await get("projects");
  const names = [...new Set([...state.about.projects, ...all.map(({ name }) => name)])];
  const project = all.find(({ name }) => name === chosenProject(names, query));
  if (!project) return { names };
  const ofProject = (what) => get(path`projects/${project.name}/${what}`);
  const [members, limits, storage] = await Promise.all(
    ["members", "limits", "storage"].map(ofProject),
  );
  const byUser = new Map(limits.map((row) => [row.user, row]));
  return {
    names,
    project,
    storage,
    members: members.map((each) => ({ ...each, ...byUser.get(each.name) })),
  };
}

export function view({ names, project, members, storage }, { query }) {
  return [
    heading(
      "Members",
      projectFilter(names, project?.name),
      isAdmin() && button("New project", askForProject),
    ),
    project
      ? [projectCard(project, storage), membersCard(project, members, query)]
      : h(
          "div.card",
          empty("You are in no project yet. Ask your teacher or an admin to add you to one."),
        ),
  ];
}

function projectCard(project, storage) {
  const { name, booked, isolated } = project;
  const askToChange = () => askForTerms(project, Object.keys(state.overview.bookable.devices));
  return card(
    `Project ${name}`,
    may("change_terms", name) && button("Settings", askToChange),
    facts({
      "vCPUs in use": usedOf(booked.cpus, project.max_cpus, number),
      "Memory in use": usedOf(booked.memory_mib, project.max_memory_mib, size),
      Storage: usedOf(storage.used_bytes, storage.max_bytes, sizeOfBytes),
      Devices: amounts(project.devices),
      "Longest time limit": longSpan(project.ttl_s),
      "Members see": isolated ? "only their own jobs" : "each other's jobs",
    }),
  );
}

function membersCard(project, members, query) {
  const mayManage = may("manage_members", project.name);
  const use =
    (name, format) =>
    ({ used, limits }) =>
      used && usedOf(used[name], limits[`max_${name}`], format);
  const columns = {
    Name: ({ name, own }) => [
      h("a", { href: link("jobs", { match: name }) }, name),
      own?.length > 0 && quiet(" (own limits)"),
    ],
    Role: ({ role }) => role,
    Jobs: use("jobs", number),
    vCPUs: use("cpus", number),
    Memory: use("memory_mib", size),
    [ACTIONS]: mayManage && ((member) => buttons(project, member)),
  };
  const match = (query.match ?? "").toLowerCase();
  const found = members.filter(({ name }) => name.toLowerCase().includes(match));
  const none = match ? "There is no such member." : "It has no members yet.";
  return card(
    "People",
    [
      searchBox("Find a member", query),
      mayManage && [
        button("Add members", () => askToAddMembers(project.name)),
        button("Import a roster", () => askForRoster(project.name, members)),
      ],
    ],
    pagedTable(found, query, columns, { key: ({ name }) => name, none }),
  );
}

function buttons({ name: project, devices }, member) {
  const { name, role, limits } = member;
  const mayChange = name !== me() && (role !== "manager" || may("appoint", project));
  const issue = async () => showToken(await post(path`users/${name}/tokens`));
  const askForRole = () =>
    ask({
      title: `The role of ${name}`,
      values: { role },
      body: (form) => roleField(form, project),
      label: "Save",
      send: (values) => enrol(project, [{ name, role: values.role }]),
    });
  const askToRemove = () =>
    askFirst(
      `Remove ${name} from ${project}?`,
      "They can then no longer see or start its jobs.",
      "Remove",
      () => remove(path`projects/${project}/members/${name}`),
    );
  return [
    limits && button("Limits", () => askForMemberLimits(member, Object.keys(devices))),
    mayChange && [
      button("Role", askForRole),
      actionButton("New token", `token ${name}`, issue),
      button("Remove", askToRemove, { class: "danger" }),
    ],
  ];
}
