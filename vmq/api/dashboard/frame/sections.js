// The pages, and where the menu has them.
//
// A page is a module with `title(data)`, `load(route, local)`, which asks the API, and
// `view(data, route, local)`, which describes what to show. It may have `open(route)`, whose result
// is `local`, and `refreshMs`.

import * as host from "../pages/host.js";
import * as hosts from "../pages/hosts.js";
import * as job from "../pages/job.js";
import * as jobs from "../pages/jobs.js";
import * as library from "../pages/library.js";
import * as members from "../pages/members.js";
import * as newJob from "../pages/new_job.js";
import * as overview from "../pages/overview.js";
import * as profile from "../pages/profile.js";
import * as queue from "../pages/queue.js";
import * as reservations from "../pages/reservations.js";
import * as timeline from "../pages/timeline.js";
import * as usage from "../pages/usage.js";

/** In the order of their keys, from 1. */
export const MENU = new Map([
  ["", overview],
  ["queue", queue],
  ["jobs", jobs],
  ["hosts", hosts],
  ["timeline", timeline],
  ["shares", usage],
  ["library", library],
  ["members", members],
  ["reservations", reservations],
]);

const ITEMS = new Map(Object.entries({ jobs: job, hosts: host }));
const OTHERS = new Map(Object.entries({ new: newJob, profile }));

export function pageOf({ section, item }) {
  return (item && ITEMS.get(section)) || MENU.get(section) || OTHERS.get(section) || overview;
}
