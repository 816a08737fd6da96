// The fields of a form. Each has a label, may have a hint, and shows a refusal that names it.

import { h } from "../core/dom.js";
import { sentence } from "../core/wording.js";

/** The names that the cluster allows. */
export const NAME = {
  pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*",
  maxlength: 48,
  title: "Letters, digits, '.', '_' and '-', without spaces",
};
const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** Any further options become attributes, such as `type` and `required`. */
export function textField(form, name, label, options = {}) {
  return field(form, name, label, options, (attributes) =>
    h("input", { ...VERBATIM, ...attributes, ...typed(form, name) }),
  );
}

export function numberField(form, name, label, options = {}) {
  return textField(form, name, label, { type: "number", min: 1, ...options });
}

/** The value of a `numberField`, in the API's unit, or null if it is empty. */
export function numberOf(value, unit = 1) {
  return (value ?? "") === "" ? null : Math.round(Number(value) * unit);
}

export function linesField(form, name, label, options = {}) {
  return field(form, name, label, options, (attributes) =>
    h("textarea", { rows: 3, ...VERBATIM, ...attributes, ...typed(form, name) }),
  );
}

/** The lines of a `linesField` that are not blank. */
export function linesOf(text = "") {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter(Boolean);
}

/** `choices` are pairs of a value, of any type, and its label. */
export function selectField(form, name, label, choices, options = {}) {
  const onchange = (event) => form.set(name, choices[event.target.selectedIndex][0]);
  const each = choices.map(([value, text]) => h("option", { value: String(value ?? "") }, text));
  return field(form, name, label, options, (attributes) =>
    h("select", { ...attributes, value: form.values[name], onchange }, each),
  );
}

export function checkField(form, name, label, options = {}) {
  const onchange = (event) => form.set(name, event.target.checked);
  return field(form, name, label, options, (attributes) =>
    h("input", { ...attributes, type: "checkbox", checked: form.values[name], onchange }),
  );
}

/** Its value is a list of files. With `webkitdirectory`, those of a folder. */
export function fileField(form, name, label, options = {}) {
  const onchange = (event) => form.set(name, [...event.target.files]);
  return field(form, name, label, options, (attributes) =>
    h("input", { ...attributes, type: "file", onchange }),
  );
}

/** A field may be among the options that are folded away. */
export const reveal = (control) => control?.closest("details")?.setAttribute("open", "");

export const fieldRow = (...fields) => h("div.field-row", fields);

function typed(form, name) {
  return { value: form.values[name], oninput: (event) => form.set(name, event.target.value) };
}

function field(form, name, label, { hint, ...attributes }, control) {
  const id = `field-${name}`;
  const error = form.error?.field === name && sentence(form.error.message);
  const described = { "aria-describedby": `${id}-note`, "aria-invalid": Boolean(error) };
  const oninvalid = ({ target }) => reveal(target);
  return h(
    "div.field",
    { key: name },
    h("label", { for: id }, label),
    control({ id, name, oninvalid, ...described, ...attributes }),
    h(
      "p.prose",
      { id: `${id}-note`, class: error ? "error" : "hint", "aria-live": "polite" },
      error || hint,
    ),
  );
}
