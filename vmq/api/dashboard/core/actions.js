// Makes the requests that change something: each once, visibly, and with word of how it went.

import { NoAnswer, Outage, expected } from "./api.js";
import { refresh } from "./refresh.js";
import { redraw, state, update } from "./state.js";

const NOTICE_MS = 8000;

const pending = new Set();

export const isPending = (key) => pending.has(key);

/** It stays pending until the page shows its effect. */
export async function perform(key, request) {
  if (pending.has(key)) return;
  pending.add(key);
  update({ notice: null });
  try {
    await request();
  } catch (error) {
    complain(expected(error));
  } finally {
    await refresh();
    pending.delete(key);
    redraw();
  }
}

export function notify(text, { outlastsPage = false } = {}) {
  update({ notice: { text, tone: "good", outlastsPage } });
  dismissLater();
}

export function warn(text, { outlastsPage = false } = {}) {
  update({ notice: { text, tone: "bad", outlastsPage } });
}

export const dismiss = () => update({ notice: null });

export function describeFailure(error) {
  return error instanceof NoAnswer
    ? "no answer came, so this may or may not have been done; look before you try again"
    : error.message;
}

function complain(error) {
  const isOfOutage = error instanceof Outage;
  update({ notice: { text: describeFailure(error), tone: "bad", isOfOutage } });
  if (isOfOutage) dismissLater();
}

function dismissLater() {
  const { text } = state.notice;
  setTimeout(() => state.notice?.text === text && !state.outage && dismiss(), NOTICE_MS);
}
