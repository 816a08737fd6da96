// A job's time: how much is left, and how to get more.

import { notify } from "../core/actions.js";
import { get, path, post } from "../core/api.js";
import { addSeconds } from "../core/dates.js";
import { h } from "../core/dom.js";
import { HOUR_S, longSpan, moment, span } from "../core/format.js";
import { mayOnJob } from "../core/rights.js";
import { now } from "../core/state.js";
import { sentence } from "../core/wording.js";
import { card, meter } from "../widgets/basics.js";
import { actionButton } from "../widgets/buttons.js";
import { ask, show } from "../widgets/dialog.js";
import { selectField } from "../widgets/fields.js";
import { isDown, timeLeftS } from "./status.js";

const LOW = 0.1;

/** A guest that its host has paused is not charged for the time. */
const clockRuns = (job) =>
  ["running", "paused", "migrating"].includes(job.state) && !job.pause_reason;
const endOf = (job, moreS = 0) => moment(addSeconds(now(), timeLeftS(job) + moreS));

export function timeCard({ job, max_time_s }) {
  if (!job.time_s || isDown(job)) return null;
  const isAtLimit = max_time_s !== null && max_time_s - job.time_s < 1;
  const mayExtend = !isAtLimit && job.state !== "stopping" && mayOnJob("control", job);
  const leftS = timeLeftS(job);
  return card(
    "Time",
    mayExtend && actionButton("Extend", `extend ${job.id}`, () => offerExtension(job)),
    h(
      "div.stack.padded",
      job.tasks
        ? h("p", `Each task may run for ${longSpan(job.time_s)}.`)
        : [
            meter(
              leftS,
              job.time_s,
              h("strong", `${span(leftS)} left of ${span(job.time_s)}`),
              leftS < LOW * job.time_s && "over",
            ),
            h(
              "p",
              clockRuns(job)
                ? `At ${endOf(job)} ${fate(job)}.`
                : "Only the time that it runs counts.",
            ),
          ],
      isAtLimit &&
        h(
          "p.hint",
          `That is the longest that project ${job.project} allows, so it cannot be extended.`,
        ),
    ),
  );
}

function fate(job) {
  if (job.keep) return "it shuts down. Its files stay, and you can start it again";
  return job.command.length ? "its command is stopped" : "it shuts down and ends";
}

async function offerExtension(job) {
  const { time_s, spans_s, refusal } = await get(path`overview/jobs/${job.id}/extensions`);
  if (!spans_s.length) return show(`${job.name} cannot be extended now`, h("p", sentence(refusal)));
  const describe = (spanS) =>
    longSpan(spanS) + (clockRuns(job) ? `, until ${endOf(job, spanS)}` : "");
  const choices = spans_s.map((spanS) => [spanS, describe(spanS)]);
  const hint = refusal && "No more than this can be had now.";
  ask({
    title: `Extend ${job.name}`,
    values: { span_s: spans_s.findLast((spanS) => spanS <= HOUR_S) ?? spans_s[0] },
    body: (form) => selectField(form, "span_s", "Add", choices, { hint }),
    label: "Extend",
    send: ({ span_s }) => extendTo(job, time_s + span_s),
  });
}

/** It aims at a limit, so that trying again after a lost answer adds nothing more. */
async function extendTo({ id, name }, wantedS) {
  const { job } = await get(path`overview/jobs/${id}`);
  if (wantedS - job.time_s >= 1)
    await post(path`jobs/${id}/extend`, { span_s: wantedS - job.time_s });
  notify(`the limit of ${name} is now ${longSpan(wantedS)}`);
}
