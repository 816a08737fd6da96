// What the person who is signed in may do. The API decides; this only hides what it would refuse.

import { state } from "./state.js";

export const me = () => state.about.user;
export const isAdmin = () => state.about.admin;

/** `owner` is the user whose thing it is. Without one, the thing is the project's. */
export function may(action, project, owner = null) {
  const reach = state.about.access[project]?.may[action];
  return isAdmin() || reach === "all" || (reach === "own" && owner === me());
}

export const mayOnJob = (action, job) => may(action, job.project, job.user);

export function projectsWhere(action, owner = null) {
  return state.about.projects.filter((project) => may(action, project, owner));
}

export const maySubmit = () => isAdmin() || projectsWhere("submit", me()).length > 0;
