// What a person has entered in a form, and what came of sending it.

import { describeFailure } from "../core/actions.js";
import { Outage, expected } from "../core/api.js";
import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { redraw } from "../core/state.js";
import { sentence } from "../core/wording.js";
import { reveal } from "./fields.js";

export class Form {
  /** The refusal that sending it got or, if that `isForeseen`, would get. */
  error = null;
  isBusy = false;
  /** The fraction of an upload that has been sent. */
  progress = null;
  #cancelling = new AbortController();

  constructor(values = {}, onChange = () => {}) {
    Object.assign(this, { values, onChange });
  }

  set(name, value) {
    this.values[name] = value;
    if (this.error?.field === name || !this.error?.isForeseen) this.error = null;
    this.onChange(name);
    redraw();
  }

  /** Return whether it went well. `usualCause` is the field for a refusal that names none. */
  async send(request, usualCause) {
    if (this.isBusy) return false;
    Object.assign(this, { isBusy: true, error: null });
    redraw();
    try {
      await request();
    } catch (error) {
      this.error = expected(error);
      if (!(error instanceof Outage)) error.field ??= usualCause;
    } finally {
      Object.assign(this, { isBusy: false, progress: null });
      redraw();
    }
    if (this.error) revealInvalidField()?.focus();
    return !this.error;
  }

  /** The options for `upload` in api.js. */
  get uploading() {
    const onProgress = (fraction) => {
      this.progress = fraction;
      redraw();
    };
    return { onProgress, signal: this.#cancelling.signal };
  }

  cancelUpload() {
    this.#cancelling.abort();
  }
}

export function revealInvalidField() {
  const control = document.querySelector("[aria-invalid]");
  reveal(control);
  return control;
}

/** The styles hide it if a field shows the same. */
export function formError({ error }) {
  return (
    error && h("p.error.prose.form-error", { role: "alert" }, sentence(describeFailure(error)))
  );
}

export function submitButton({ isBusy, progress }, label, tone = "primary") {
  const sending = progress < 1 ? `Sending… ${percent(progress)}` : "Checking…";
  const waiting = { "aria-busy": isBusy, "aria-disabled": isBusy };
  return h("button", { class: tone, ...waiting }, progress === null ? label : sending);
}

/** For a form's `onsubmit`. */
export const submitting = (send) => (event) => {
  event.preventDefault();
  send();
};
