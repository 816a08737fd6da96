// What would become of the job in a form. On a long queue that takes seconds to find out, so the
// form does not wait for it.

import { Outage, expected, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, relative, seconds } from "../core/format.js";
import { now, redraw, state } from "../core/state.js";
import { sentence } from "../core/wording.js";
import { revealInvalidField } from "../widgets/form.js";
import { specOf } from "./spec.js";

const AT_ONCE_S = 30;
const GOOD_FOR_MS = 15_000;

export class Forecast {
  #form;
  #isAsking = false;
  #answer = {}; // the `request`, with its `explanation` or its `refusal`

  constructor(form) {
    this.#form = form;
  }

  /** Without the command's text, on which nothing depends. */
  get #request() {
    return JSON.stringify(specOf({ ...this.#form.values, command: "" }));
  }

  /** One question at a time. If the form has changed meanwhile, the next follows. */
  async update() {
    const isKnown = this.#answer.request === this.#request && now() - this.#answer.at < GOOD_FOR_MS;
    if (this.#isAsking || isKnown) return this.#showRefusal();
    this.#isAsking = true;
    const answer = await dryRun(this.#request);
    this.#isAsking = false;
    if (state.local?.form !== this.#form) return; // the person has left the page

    if (answer.request !== this.#request) return this.update();
    if (answer.refusal instanceof Outage) return;
    this.#answer = { ...answer, at: now() };
    this.#showRefusal();
    redraw();
    revealInvalidField();
  }

  /** An error from sending the request says more than a dry run can. */
  #showRefusal() {
    const { error } = this.#form;
    if (this.#answer.request === this.#request && (!error || error.isForeseen)) {
      this.#form.error = this.#answer.refusal;
    }
  }

  view() {
    const { request, explanation } = this.#answer;
    const content = request === this.#request ? describe(explanation) : h("h2.quiet", "Checking…");
    return h("div.forecast", { "aria-live": "polite" }, content);
  }
}

async function dryRun(request) {
  try {
    return { request, explanation: await post("dry-run", JSON.parse(request)), refusal: null };
  } catch (error) {
    return { request, refusal: Object.assign(expected(error), { isForeseen: true }) };
  }
}

function describe(explanation) {
  if (!explanation) return h("h2.error", "It would be refused");
  const { estimated_start: start, estimate_is_rough, reason } = explanation;
  const isAtOnce = start && seconds(start) - seconds(now()) < AT_ONCE_S;
  if (isAtOnce) return h("h2.good", "It would start at once");
  const roughly = estimate_is_rough ? "roughly " : "";
  return [
    h("h2", start ? `It would start ${roughly}${relative(start, now())}` : "It would have to wait"),
    h("p.quiet.prose", start && `That is ${moment(start)}. `, sentence(reason)),
  ];
}
