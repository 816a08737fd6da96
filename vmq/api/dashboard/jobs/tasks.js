// An array's progress, its tasks, and what those that failed have said.

import { get, path, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalized, counted, number, percent, spaced, sum } from "../core/format.js";
import { mayOnJob } from "../core/rights.js";
import { linkHere } from "../core/route.js";
import { output } from "../guest/output.js";
import { card, jobLink, prose, quiet, toneOf } from "../widgets/basics.js";
import { actionButton, linkButton } from "../widgets/buttons.js";
import { anyOr, filter } from "../widgets/filters.js";
import { PAGE_SIZE } from "../widgets/table.js";
import { JOB_COLUMNS, jobTable } from "./job_table.js";
import { downloadArrayResults } from "./results.js";
import { RESULTS, STATES, countTasks, statusBadge } from "./status.js";
import { selectionBar } from "./verb_buttons.js";

const FAILURES = ["failed", "timed_out", "lost"];
const FAILURES_SHOWN = 3;

const statusesOf = (job) => [...RESULTS, ...STATES.toReversed()].filter((each) => job.tasks[each]);

export async function loadTasks(job, { status, after }) {
  const list = (query) => get("jobs", { array: job.id, ...query });
  const wanted = RESULTS.includes(status) ? { result: status } : { state: status };
  const results = FAILURES.filter((result) => job.tasks[result]);
  const [tasks, ...failures] = await Promise.all([
    list({ ...wanted, after, limit: PAGE_SIZE + 1 }),
    ...results.map((result) => list({ result, limit: FAILURES_SHOWN })),
  ]);
  return { tasks, failures: failures.flat().slice(0, FAILURES_SHOWN) };
}

export function taskCards({ job, tasks, failures }, query, { selection }) {
  return [
    progressCard(job),
    failures.length > 0 && failuresCard(job, failures),
    listCard(job, tasks, query, selection),
  ];
}

function progressCard(job) {
  const [total, ended] = [sum(Object.values(job.tasks)), countTasks(job, RESULTS)];
  const tone = (status) => (status === "running" ? "busy" : status !== "queued" && toneOf(status));
  const part = (status) =>
    h("div", { key: status, class: tone(status), style: `flex: ${job.tasks[status]}` });
  const entry = (status) =>
    h(
      "li",
      { key: status },
      h("span.dot", { class: tone(status) }),
      h(
        "a",
        { href: linkHere({ status, after: null }) },
        `${number(job.tasks[status])} ${spaced(status)}`,
      ),
    );
  const hasResults = job.results.length > 0 && ended > 0;
  return card(
    "Progress",
    hasResults &&
      actionButton("Download results", `results ${job.id}`, () => downloadArrayResults(job)),
    h(
      "div.stack.padded",
      h(
        "p",
        h("strong", percent(ended / total)),
        ` ${number(ended)} of ${counted(total, "task")} have ended`,
      ),
      h("div.progress", statusesOf(job).map(part)),
      h("ul.legend", statusesOf(job).map(entry)),
    ),
  );
}

function failuresCard(job, failures) {
  const more = countTasks(job, FAILURES) - failures.length;
  const retry = (task) =>
    actionButton("Retry", `retry ${task.id}`, () => post(path`jobs/${task.id}/retry`));
  const failure = (task) =>
    h(
      "div.failure",
      { key: task.id },
      h(
        "div.controls",
        jobLink(task.id, task.name),
        statusBadge(task),
        quiet(task.exit_status ? `exit status ${task.exit_status}` : prose(task.reason)),
        mayOnJob("control", task) && retry(task),
      ),
      task.vms.slice(0, 1).map((vm) => output(vm, "stderr", `Errors of ${task.name}`)),
    );
  return card(
    "Failed tasks",
    more > 0 && quiet(`and ${number(more)} more, in the list below`),
    failures.map(failure),
  );
}

function listCard(job, found, query, selection) {
  const tasks = found.slice(0, PAGE_SIZE);
  const { State, Host, Time, Note } = JOB_COLUMNS;
  const columns = {
    Task: (task) => [jobLink(task.id, task.name), quiet(prose(task.entry))],
    State,
    Host,
    Time,
    Note,
  };
  const statuses = new Set([...statusesOf(job), query.status].filter(Boolean));
  const hasMore = found.length > tasks.length;
  const none = `${capitalized(query.after ? "no later" : "no")} task is like that.`;
  return [
    card(
      "Tasks",
      filter("State of the tasks", query, "status", anyOr("All tasks", [...statuses])),
      jobTable(tasks, columns, { none, selection }),
      (hasMore || query.after) &&
        h(
          "div.pager",
          linkButton("First", query.after && linkHere({ after: null })),
          linkButton("Next", hasMore && linkHere({ after: tasks.at(-1).id })),
        ),
    ),
    selectionBar(selection, tasks),
  ];
}
