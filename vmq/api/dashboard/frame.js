// What surrounds every page, and the page for signing in.

import { h } from "./dom.js";
import { capitalized } from "./format.js";
import { link } from "./route.js";
import { button } from "./widgets.js";

export const SECTIONS = ["", "queue", "jobs", "hosts", "timeline", "shares"];

export const sectionTitle = (section) => capitalized(section || "overview");

const brand = () => [
  h("img", { src: "dashboard/icon.svg", alt: "", width: 24, height: 24 }),
  "vmq",
];

export function frame({ route, about, overview, unreachable, actionError }, actions, content) {
  const tab = (section, index) =>
    h(
      "a",
      {
        href: link(section),
        title: `Press ${index + 1}`,
        "aria-keyshortcuts": index + 1,
        "aria-current": section === route.section && "page",
      },
      sectionTitle(section),
    );
  const flower = /^https?:\/\//i.test(overview?.flower_url) && overview.flower_url;
  return [
    h(
      "header.top",
      h("a.brand", { href: link("") }, brand()),
      h("nav", SECTIONS.map(tab), flower && h("a", { href: flower, target: "_blank" }, "Flower ↗")),
      unreachable ? h("span.connection.unreachable", "offline") : h("span.connection", "live"),
      h("span.quiet", about?.user),
      button("Sign out", actions.signOut),
    ),
    h(
      "div.banners",
      { role: "alert" },
      unreachable &&
        h("p", `${capitalized(unreachable)}. What you see may be out of date; trying again.`),
      !unreachable &&
        overview?.scheduling === false &&
        h("p", "The scheduler is not ticking, so no job starts. An admin can run vmq doctor."),
      actionError && h("p", capitalized(actionError), button("Dismiss", actions.dismiss)),
    ),
    h("main", { key: route.path }, content),
  ];
}

export function signIn(signInError, onToken) {
  const onsubmit = (event) => {
    event.preventDefault();
    onToken(event.target.elements.token.value.trim());
  };
  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1.brand", brand()),
    h("label", { for: "token" }, "Token"),
    h("input", {
      id: "token",
      type: "password",
      autocomplete: "current-password",
      required: true,
      autofocus: true,
    }),
    h("p.error", { role: "alert" }, signInError && capitalized(signInError)),
    h("button.primary", "Sign in"),
    h("p.quiet", "Or run ", h("code", "vmq dashboard"), " for a link that signs you in."),
  );
}
