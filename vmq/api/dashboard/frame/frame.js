// What surrounds every page.

import { dismiss } from "../core/actions.js";
import { h } from "../core/dom.js";
import { maySubmit } from "../core/rights.js";
import { link } from "../core/route.js";
import { state, update } from "../core/state.js";
import { sentence } from "../core/wording.js";
import { empty } from "../widgets/basics.js";
import { button, linkButton } from "../widgets/buttons.js";
import { dialogView } from "../widgets/dialog.js";
import { MENU } from "./sections.js";
import { brand, signOut } from "./sign_in.js";

export function frame() {
  const skip = () => document.querySelector("main").focus();
  const main = h("main", { key: state.route.path, tabindex: -1, onmount: arrive }, content());
  return h(
    "div.frame",
    button("Skip to the page", skip, { class: "skip" }),
    sidebar(),
    h("div.page", h("div.banners", { role: "alert" }, banner()), main),
    h("div.notices", { role: "status" }, state.notice && notice(state.notice)),
    h("div", state.dialog && dialogView(state.dialog)),
  );
}

function arrive(main) {
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
}

function content() {
  const { page, data, route, local, loadError } = state;
  if (data) return page.view(data, route, local);
  return loadError
    ? empty(sentence(loadError), linkButton("Go to the overview", link("")))
    : empty("Loading…");
}

function sidebar() {
  const { about, overview, outage, isMenuOpen } = state;
  const flower = /^https?:\/\//i.test(overview?.flower_url) && overview.flower_url;
  const toggle = () => update({ isMenuOpen: !isMenuOpen });
  return h(
    "header.sidebar",
    { class: isMenuOpen && "open" },
    h(
      "div.top",
      h("a.brand", { href: link("") }, brand()),
      h("span.connection", { class: outage && "offline" }, outage ? "offline" : "live"),
      button("Menu", toggle, { class: "menu", "aria-expanded": String(isMenuOpen) }),
    ),
    h(
      "div.starts",
      about &&
        maySubmit() && [
          linkButton("New VM", link("new/vm"), { class: "primary" }),
          linkButton("Run a command", link("new/command")),
        ],
    ),
    h(
      "nav",
      { "aria-label": "Pages" },
      [...MENU].map(([section, page], index) => menuItem(section, page.title(), index + 1)),
      flower && h("a", { href: flower, target: "_blank" }, "Flower ↗"),
    ),
    h(
      "nav.account",
      { "aria-label": "Account" },
      about && menuItem("profile", about.user),
      button("Sign out", signOut),
    ),
  );
}

function menuItem(section, label, key) {
  const attributes = {
    href: link(section),
    "aria-keyshortcuts": key,
    "aria-current": section === state.route.section && "page",
    onclick: () => update({ isMenuOpen: false }),
  };
  return h("a", attributes, label, key && h("kbd", { "aria-hidden": true }, key));
}

function banner() {
  const { outage, overview } = state;
  if (outage) return h("p", `${sentence(outage)} What you see may be out of date; trying again.`);
  return (
    overview?.scheduling === false &&
    h("p", "The scheduler is not running, so no job starts. An admin can run vmq doctor.")
  );
}

function notice({ text, tone }) {
  return h("p.notice", { class: tone }, h("span", sentence(text)), button("Dismiss", dismiss));
}
