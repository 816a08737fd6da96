// The keys that work on every page.

import { go, link } from "../core/route.js";
import { MENU } from "./sections.js";

const TAKES_KEYS = "input:not([type=checkbox]), select, form, dialog";

export function onKey(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey) return;
  if (key === "Escape" && target.matches("[type=search]")) document.querySelector("main").focus();
  // A key that was meant for a terminal must not leave its page, and so end its shell.
  if (target.closest(TAKES_KEYS) || document.querySelector(".guest")) return;
  const section = /^[1-9]$/.test(key) ? [...MENU.keys()][key - 1] : undefined;
  if (section !== undefined) go(link(section));
  if (key === "/") {
    event.preventDefault();
    document.querySelector("[type=search]")?.focus();
  }
}
