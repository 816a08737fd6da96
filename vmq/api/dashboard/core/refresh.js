// Keeps the page in step with the cluster.

import { Outage, expected, get } from "./api.js";
import { endSession, token } from "./session.js";
import { state, update } from "./state.js";

const REFRESH_MS = 2000;
const OVERVIEW_MS = 10_000; // on pages that need it only for the banners
const SLOW_MS = 5000;
const BACKOFF_FACTOR = 5; // so that open dashboards ask less of a cluster that is slow to answer
const MAX_BACKOFF_MS = 30_000;

let timer;
let latest = 0;
let overviewAt = 0;

export async function refresh() {
  const [generation, began] = [++latest, performance.now()];
  const isLatest = () => generation === latest;
  clearTimeout(timer);
  if (!token() || !state.page) return;
  const warn = () => isLatest() && update({ outage: state.outage ?? "the API is slow to answer" });
  const warning = setTimeout(warn, SLOW_MS);
  try {
    const changes = await load();
    if (isLatest()) update(changes);
  } finally {
    clearTimeout(warning);
    if (isLatest() && !document.hidden) refreshIn(pauseAfter(performance.now() - began));
  }
}

/** Also discards the answers to requests that are still in flight. */
export function refreshIn(delayMs) {
  latest += 1;
  clearTimeout(timer);
  timer = setTimeout(refresh, delayMs);
}

function pauseAfter(tookMs) {
  if (state.outage) return REFRESH_MS;
  const backoffMs = Math.min(tookMs * BACKOFF_FACTOR, MAX_BACKOFF_MS);
  return Math.max(backoffMs, state.page?.refreshMs ?? REFRESH_MS);
}

async function load() {
  const { page, route, local } = state;
  const used = token();
  try {
    const about = await get("about");
    if (used !== token()) return {};
    state.about = about; // a page's `load` may ask who is there
    const [overview, data] = await Promise.all([loadOverview(page), page.load(route, local)]);
    return { overview, data, loadError: null, ...backToLive() };
  } catch (error) {
    if (used !== token()) return {};
    const { status, message } = expected(error);
    // What is shown stays, and so does an open terminal.
    if (error instanceof Outage || status >= 500) return { outage: message };
    if (status === 401) endSession(message);
    return { data: null, loadError: message, ...backToLive() };
  }
}

async function loadOverview(page) {
  const isFresh = performance.now() - overviewAt < OVERVIEW_MS && !state.outage;
  if (state.overview && isFresh && !page.showsOverview) return state.overview;
  overviewAt = performance.now();
  return get("overview");
}

/** A notice that an outage has caused goes with it. */
function backToLive() {
  return state.outage && state.notice?.isOfOutage
    ? { outage: null, notice: null }
    : { outage: null };
}
