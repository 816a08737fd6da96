import { isAdmin } from "../core/rights.js";

/** Whom a new image or dataset can be for. Only an admin adds one that is no project's. */
export function owners(projects) {
  const each = projects.map((project) => [project, `Project ${project}`]);
  return isAdmin() ? [[null, "Everyone"], ...each] : each;
}
