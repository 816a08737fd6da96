// The buttons that act on one job, or on those that are selected.

import { notify, warn } from "../core/actions.js";
import { path, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, number } from "../core/format.js";
import { actionButton, button } from "../widgets/buttons.js";
import { askFirst } from "../widgets/dialog.js";
import { verbsFor } from "./verbs.js";

const MAX_REFUSALS = 3;

/** While a host is busy with the job, it can only be destroyed. */
export function jobButtons(job, isUnderWay) {
  return verbsFor([job]).map((verb) => {
    const request = () => post(path`jobs/${job.id}/${verb.verb}`);
    return verbButton(verb, job.name, request, isUnderWay && verb.verb !== "destroy");
  });
}

export function selectionBar(selection, rows) {
  const jobs = selection.among(rows);
  const each = (verb) => {
    const whom = verb.jobs.length > 1 ? counted(verb.jobs.length, "job") : verb.jobs[0].name;
    const request = () => actOnSeveral(verb, whom).then(() => selection.clear());
    const count = verb.jobs.length < jobs.length ? ` (${number(verb.jobs.length)})` : "";
    return verbButton(verb, whom, request, false, count);
  };
  return (
    jobs.length > 0 &&
    h(
      "div.card.controls.selection",
      { role: "group", "aria-label": "Selection" },
      h("strong", `${number(jobs.length)} selected`),
      verbsFor(jobs).map(each),
      button("Clear", () => selection.clear()),
    )
  );
}

function verbButton({ verb, label, help, consequence, jobs }, whom, request, isOff, suffix = "") {
  const key = `${label} ${jobs.map((job) => job.id)}`;
  const options = { isOff, title: help, class: verb === "destroy" && "danger" };
  if (!consequence) return actionButton(label + suffix, key, request, options);
  const ask = () => askFirst(`${label} ${whom}?`, consequence(jobs), label, request);
  return button(label + suffix, ask, { key, ...options });
}

async function actOnSeveral({ verb, label, jobs }, whom) {
  const ids = jobs.map((job) => String(job.id));
  const { tickets, refusals } = await post(path`selection/${verb}`, { jobs: ids });
  if (!refusals.length) return notify(`“${label}” was accepted for ${whom}`);
  const reasons = refusals.slice(0, MAX_REFUSALS).map((refusal) => refusal.error);
  warn(
    `${number(tickets.length)} accepted, ${number(refusals.length)} refused: ${reasons.join("; ")}`,
  );
}
