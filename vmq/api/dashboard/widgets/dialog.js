// Asks a question, or for a few values, before a change is made.

import { warn } from "../core/actions.js";
import { NoAnswer } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/refresh.js";
import { state, update } from "../core/state.js";
import { button } from "./buttons.js";
import { Form, formError, submitButton, submitting } from "./form.js";

/**
 * `body(form)` describes what is between the title and the buttons. `send(values, form)` makes the
 * change; if it is refused, the dialog stays and says why. It may open another in this one's place.
 */
export function ask({ values, onChange, ...dialog }) {
  const form = new Form(values, (name) => onChange?.(name, form));
  closeDialog();
  update({ dialog: { ...dialog, form } });
}

/** Only a question, about something that cannot be undone. */
export function askFirst(title, consequence, label, send) {
  ask({ title, body: () => h("p", consequence), label, send, tone: "destructive" });
}

export function show(title, ...content) {
  ask({ title, body: () => content });
}

/** Closing it, and not only removing it, gives the focus back to the button that opened it. */
export function closeDialog() {
  document.querySelector("dialog")?.close();
  update({ dialog: null });
}

export function dialogView(dialog) {
  const { title, body, label, tone, form } = dialog;
  const cancel = () => {
    form.cancelUpload();
    closeDialog();
  };
  return h(
    "dialog.card",
    { key: form, "aria-label": title, onmount: (element) => element.showModal(), oncancel: cancel },
    h(
      "form.stack",
      { onsubmit: submitting(() => confirm(dialog)) },
      h("h2", title),
      h("div.stack", body(form)),
      formError(form),
      h(
        "div.controls",
        button(label ? "Cancel" : "Close", cancel),
        label && submitButton(form, label, tone),
      ),
    ),
  );
}

/** Where there is only one field, that is to blame for any refusal. */
async function confirm(dialog) {
  const { form, send } = dialog;
  const fields = document.querySelectorAll("dialog .field [name]");
  const isDone = await form.send(
    async () => {
      await send(form.values, form);
      await refresh();
    },
    fields.length === 1 ? fields[0].name : undefined,
  );
  const isOpen = state.dialog === dialog;
  if (isDone && isOpen) closeDialog();
  if (form.error && !isOpen && !(form.error instanceof NoAnswer)) warn(form.error.message);
}
