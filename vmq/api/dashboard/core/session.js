// The token. It travels in a header and never in a cookie, so no other site can send it.

import { update } from "./state.js";

const KEY = "vmq.token";
const NOTHING_KNOWN = { about: null, overview: null, data: null, local: null, dialog: null };

export const token = () => localStorage.getItem(KEY);

export function beginSession(newToken) {
  localStorage.setItem(KEY, newToken);
  update({ ...NOTHING_KNOWN, route: null, page: null, notice: null, signInError: null });
}

export function endSession(signInError = null) {
  localStorage.removeItem(KEY);
  update({ ...NOTHING_KNOWN, signInError });
}

export function onChangeInAnotherTab(listener) {
  addEventListener("storage", (event) => [KEY, null].includes(event.key) && listener());
}
