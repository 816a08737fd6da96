// Buttons. One that must wait says so with `aria-disabled`, since `disabled` would drop the focus.

import { isPending, notify, perform } from "../core/actions.js";
import { h } from "../core/dom.js";

export function button(label, action, { isBusy = false, isOff = false, ...attributes } = {}) {
  // By the second click of a double click, another button may be under the pointer.
  const onclick = (event) => event.detail > 1 || isBusy || isOff || action(event);
  const waiting = { "aria-busy": isBusy, "aria-disabled": isBusy || isOff };
  return h("button", { type: "button", onclick, ...waiting, ...attributes }, label);
}

/** It makes a request, and is busy until the page shows the effect. `key` names the request. */
export function actionButton(label, key, request, options = {}) {
  return button(label, () => perform(key, request), { key, isBusy: isPending(key), ...options });
}

export function linkButton(label, href, attributes = {}) {
  return h("a.button", { href, "aria-disabled": !href, ...attributes }, label);
}

/** Text to take elsewhere. Without HTTPS a page has no clipboard, so it copies a selection. */
export function copyable(label, text) {
  const copy = ({ target }) => {
    getSelection().selectAllChildren(target.previousSibling);
    if (document.execCommand("copy")) notify("copied");
  };
  const words = text.split(/(\s+)/).map((word) => (word.trim() ? h("span", word) : word));
  return h("div.copyable", h("code", { "aria-label": label }, words), button("Copy", copy));
}
