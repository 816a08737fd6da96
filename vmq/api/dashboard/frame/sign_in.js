// Signing in and out.

import { warn } from "../core/actions.js";
import { Refusal, call, expected, get, remove } from "../core/api.js";
import { h } from "../core/dom.js";
import { followAddress } from "../core/route.js";
import { beginSession, endSession, token } from "../core/session.js";
import { redraw, state, update } from "../core/state.js";
import { sentence } from "../core/wording.js";
import { linkButton } from "../widgets/buttons.js";

let singleSignOn = null;

export const brand = () => [
  h("img", { src: "dashboard/icon.svg", alt: "", width: 24, height: 24 }),
  "vmq",
];

/** The token is tried first, so that a bad one ends no session. */
export async function signIn(newToken) {
  try {
    if (!/^[!-~]+$/.test(newToken)) throw new Refusal("that is not a token");
    await call("GET", "about", undefined, { Authorization: `Bearer ${newToken}` });
    beginSession(newToken);
    followAddress();
  } catch (error) {
    const { message } = expected(error);
    followAddress();
    if (token()) warn(`you are still signed in as before; the link did not work: ${message}`);
    else update({ signInError: message });
  }
}

/** A token that single sign-on has made is also revoked. */
export function signOut() {
  remove("sso/session").catch(expected);
  endSession();
}

export function signInPage() {
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(event.target.elements.token.value.trim());
  };
  const { signInError } = state;
  return h(
    "main.sign-in",
    { key: "sign-in", onmount: lookForSingleSignOn },
    h(
      "form.card",
      { onsubmit },
      h("h1.brand", brand()),

      h("div.stack", singleSignOn?.enabled && singleSignOnButton(singleSignOn)),
      h("label", { for: "token" }, "Token"),
      h("input", {
        id: "token",
        type: "password",
        autocomplete: "current-password",
        required: true,
        onmount: (input) => input.focus(),
      }),
      h("p.error", { role: "alert" }, signInError && sentence(signInError)),
      h("button", { class: !singleSignOn?.enabled && "primary" }, "Sign in"),
      h("p.hint", "Your teacher or admin can give you a token, or a link that signs you in."),
    ),
  );
}

function singleSignOnButton({ label, start_url }) {
  return [
    linkButton(`Sign in with ${label}`, start_url, { class: "primary" }),
    h("p.divider", "or with a token"),
  ];
}

async function lookForSingleSignOn() {
  singleSignOn = await get("sso").catch(expected);
  redraw();
}
