// Which project a page is about.

import { get } from "../core/api.js";
import { isAdmin } from "../core/rights.js";
import { state } from "../core/state.js";
import { filter, named } from "../widgets/filters.js";

/** The person's own come first. An admin has all. */
export async function visibleProjects() {
  const all = isAdmin() ? (await get("projects")).map((project) => project.name) : [];
  return [...new Set([...state.about.projects, ...all])];
}

export const chosenProject = (projects, query) =>
  projects.includes(query.project) ? query.project : projects[0];

export function projectFilter(projects, project) {
  return projects.length > 1 && filter("Project", { project }, "project", named(projects));
}
