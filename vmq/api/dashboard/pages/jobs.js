// The jobs that the person may see, newest first.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { me } from "../core/rights.js";
import { link, linkHere } from "../core/route.js";
import { JOB_COLUMNS, jobTable } from "../jobs/job_table.js";
import { RESULTS, STATES } from "../jobs/status.js";
import { selectionBar } from "../jobs/verb_buttons.js";
import { waysToStart } from "../request/ways_to_start.js";
import { empty, heading } from "../widgets/basics.js";
import { linkButton } from "../widgets/buttons.js";
import { anyOr, filter, searchBox, toggle } from "../widgets/filters.js";
import { Selection } from "../widgets/selection.js";
import { PAGE_SIZE } from "../widgets/table.js";

export const title = () => "Jobs";

export const open = () => ({ selection: new Selection() });

export async function load({ query }) {
  const { match, state, result, ended, host, mine, before } = query;
  const wanted = { match, state, result, ended, host, user: mine && me(), limit: PAGE_SIZE + 1 };
  const found = await get("overview/jobs", { ...wanted, before });
  if (found.length || !before) return { found, isFirstPage: !before };
  return { found: await get("overview/jobs", wanted), isFirstPage: true };
}

export function view({ found, isFirstPage }, { query }, { selection }) {
  const jobs = found.slice(0, PAGE_SIZE);
  const hasOlder = found.length > jobs.length;
  return [
    heading(query.host ? `Jobs on ${query.host}` : "Jobs"),
    h(
      "div.controls",
      searchBox("Name, user, project or host", query),
      filter("State", query, "state", anyOr("Any state", STATES)),
      filter("Result", query, "result", anyOr("Any result", RESULTS)),
      toggle("Only mine", query, "mine"),
      toggle("Ended too", query, "ended"),
    ),
    h(
      "div.card",
      jobTable(jobs, JOB_COLUMNS, { none: none(query), selection }),
      (hasOlder || !isFirstPage) &&
        h(
          "div.pager",
          linkButton("Newest", !isFirstPage && linkHere({ before: null })),
          linkButton("Older", hasOlder && linkHere({ before: jobs.at(-1).id })),
        ),
    ),
    selectionBar(selection, jobs),
  ];
}

function none({ match, state, result, host, ended }) {
  if (match || state || result || host) {
    return empty(
      "No job that you may see is like that.",
      linkButton("Clear the filters", link("jobs")),
    );
  }
  return empty(ended ? "There are no jobs yet." : "No job is running or waiting.", waysToStart());
}
