// Shows new tokens, which can be seen only once.

import { h } from "../core/dom.js";
import { csv, save } from "../core/downloads.js";
import { clockTime, counted, date } from "../core/format.js";
import { button, copyable } from "../widgets/buttons.js";
import { show } from "../widgets/dialog.js";

const signInLink = (token) => new URL(`#token=${token}`, document.baseURI).href;

const validity = (end) => end && `It is good until ${date(end)}, ${clockTime(end)}.`;

export function showToken({ name, token, expires_at }) {
  show(
    `A token for ${name}`,
    h("p", "Copy it now: it is shown only once. ", validity(expires_at)),
    copyable("Token", token),
    h("p", "Or this link, which signs in with it:"),
    copyable("Link", signInLink(token)),
  );
}

export function showTokens(project, issued) {
  if (issued.length === 1) return showToken(issued[0]);
  const rows = issued.map(({ name, token }) => [name, token, signInLink(token)]);
  const download = () => save(csv([["name", "token", "link"], ...rows]), `${project}-tokens.csv`);
  show(
    counted(issued.length, "new member"),
    h(
      "p",
      "Download the list now, since it is shown only once, and send each member their own link to sign in. ",
      validity(issued[0].expires_at),
    ),
    h("div.controls", button("Download the list", download, { class: "primary" })),
  );
}
