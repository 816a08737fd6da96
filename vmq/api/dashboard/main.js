// Keeps the page in step with the address and with the cluster.
//
// A page is a module with `load(route, previous)`, which asks the API, and `view(data, context)`,
// which describes what to show.

import { ApiError, Unreachable, get, session } from "./api.js";
import { render } from "./dom.js";
import { capitalized } from "./format.js";
import { SECTIONS, frame, sectionTitle, signIn } from "./frame.js";
import * as hosts from "./pages/hosts.js";
import * as job from "./pages/job.js";
import * as jobs from "./pages/jobs.js";
import * as overview from "./pages/overview.js";
import * as queue from "./pages/queue.js";
import * as shares from "./pages/shares.js";
import * as timeline from "./pages/timeline.js";
import { currentRoute, link } from "./route.js";
import { empty } from "./widgets.js";

const PAGES = new Map(Object.entries({ queue, jobs, hosts, timeline, shares }));
const REFRESH_MS = 2000;
const BACKOFF_FACTOR = 5; // so that open dashboards ask less of a cluster that is slow to answer
const MAX_BACKOFF_MS = 30_000;
const DEBOUNCE_MS = 150;

let state = {};
let timer;
let latest = 0;

const pageOf = ({ section, item }) =>
  section === "jobs" && item ? job : (PAGES.get(section) ?? overview);

function update(changes) {
  state = { ...state, ...changes };
  const root = document.getElementById("app");
  if (!session.token()) return render(root, signIn(state.signInError, begin));
  const { route, data, about, loadError } = state;
  const content = data
    ? pageOf(route).view(data, { ...state, query: route.query, now: about.time, act })
    : empty(loadError ? capitalized(loadError) : "Loading…");
  document.title = `${data?.job?.name ?? sectionTitle(route.section)} · vmq`;
  const actions = { signOut: () => signOut(), dismiss: () => update({ actionError: null }) };
  render(root, frame(state, actions, content));
}

async function refresh() {
  const [generation, began] = [++latest, performance.now()];
  clearTimeout(timer);
  if (!session.token()) return update({});
  try {
    const changes = await load(state);
    if (generation === latest) update(changes);
  } finally {
    const backoffMs = Math.min((performance.now() - began) * BACKOFF_FACTOR, MAX_BACKOFF_MS);
    if (generation === latest && !document.hidden)
      refreshIn(state.unreachable ? REFRESH_MS : Math.max(backoffMs, REFRESH_MS));
  }
}

/** Also discards the answers to requests that are still in flight. */
function refreshIn(delayMs) {
  latest += 1;
  clearTimeout(timer);
  timer = setTimeout(refresh, delayMs);
}

async function load({ route, data: previous }) {
  const token = session.token();
  try {
    const asked = [get("about"), get("overview"), pageOf(route).load(route, previous)];
    const [about, overview, data] = await Promise.all(asked);
    return { about, overview, data, unreachable: null, loadError: null };
  } catch (error) {
    if (error instanceof Unreachable) return { unreachable: error.message };
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 401 && token === session.token()) signOut(error.message);
    return { data: null, unreachable: null, loadError: error.message };
  }
}

/** Make a request that changes something, and show what comes of it. */
async function act(request) {
  try {
    await request();
    update({ actionError: null });
  } catch (error) {
    if (!(error instanceof ApiError || error instanceof Unreachable)) throw error;
    update({ actionError: error.message });
  }
  refreshIn(0);
}

function begin(token) {
  if (!/^[!-~]+$/.test(token)) return signOut("that is not a token");
  session.begin(token);
  state = {};
  navigate();
}

function signOut(signInError) {
  session.end();
  state = { route: currentRoute(), signInError };
  refreshIn(0);
  update({});
}

function navigate() {
  const token = location.hash.match(/^#token=(.*)/)?.[1];
  if (token !== undefined) {
    history.replaceState(null, "", link(""));
    return begin(token);
  }
  const route = currentRoute();
  const isSamePage = route.path === state.route?.path;
  update(isSamePage ? { route } : { route, data: null, loadError: null, actionError: null });
  refreshIn(isSamePage ? DEBOUNCE_MS : 0);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (event.key === "/") {
    event.preventDefault();
    document.querySelector("input[type=search]")?.focus();
  } else if (SECTIONS[event.key - 1] !== undefined) {
    location.hash = link(SECTIONS[event.key - 1]);
  }
}

addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
addEventListener("storage", () => location.reload()); // another tab has signed in or out
document.addEventListener("visibilitychange", () => document.hidden || refreshIn(0));
navigate();
