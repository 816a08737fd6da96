// Keeps the page in step with the address.

import { render } from "./core/dom.js";
import { refresh, refreshIn } from "./core/refresh.js";
import { currentRoute, link } from "./core/route.js";
import { onChangeInAnotherTab, token } from "./core/session.js";
import { drawWith, redraw, state, update } from "./core/state.js";
import { frame } from "./frame/frame.js";
import { onKey } from "./frame/keyboard.js";
import { pageOf } from "./frame/sections.js";
import { signIn, signInPage } from "./frame/sign_in.js";

const TYPING_PAUSE_MS = 150;

function draw() {
  const { page, data } = state;
  const isSignedIn = Boolean(token() && page);
  document.title = isSignedIn ? `${page.title(data)} · vmq` : "vmq";
  render(document.getElementById("app"), isSignedIn ? frame() : signInPage());
}

function navigate() {
  const linked = location.hash.match(/^#token=(.*)/)?.[1];
  if (linked !== undefined) {
    history.replaceState(null, "", link(""));
    return signIn(linked);
  }
  const route = currentRoute();
  if (route.path === state.route?.path) {
    update({ route });
    return refreshIn(TYPING_PAUSE_MS);
  }
  const page = pageOf(route);
  const fresh = { data: null, loadError: null, dialog: null, isMenuOpen: false };
  const notice = state.notice?.outlastsPage ? { ...state.notice, outlastsPage: false } : null;
  update({ ...fresh, notice, route, page, local: page.open?.(route) });
  refresh();
}

drawWith(draw);
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
addEventListener("resize", redraw);
onChangeInAnotherTab(() => location.reload());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
navigate();
