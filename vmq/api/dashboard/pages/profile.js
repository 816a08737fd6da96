// The person's own keys and tokens.

import { notify } from "../core/actions.js";
import { get, path, post, remove } from "../core/api.js";
import { h } from "../core/dom.js";
import { DAY_S, counted, date, longSpan, moment } from "../core/format.js";
import { isAdmin, me } from "../core/rights.js";
import { state } from "../core/state.js";
import { showToken } from "../projects/tokens.js";
import { card, facts, heading, prose } from "../widgets/basics.js";
import { button } from "../widgets/buttons.js";
import { ask, askFirst } from "../widgets/dialog.js";
import { linesField, selectField } from "../widgets/fields.js";
import { ACTIONS, table } from "../widgets/table.js";

const LIFETIMES = [1, 7, 30, 365].map((days) => [days * DAY_S, longSpan(days * DAY_S)]);
const LICENCES = {
  "xterm.js": "xterm/LICENSE",
  "its fit addon": "addon-fit/LICENSE",
  noVNC: "novnc/LICENSE.txt",
  "its MPL 2.0": "novnc/docs/LICENSE.MPL-2.0",
  pako: "novnc/vendor/pako/LICENSE",
};

export const title = () => "Your account";
export const refreshMs = 10_000;

export async function load() {
  const [keys, tokens] = await Promise.all([
    get(path`users/${me()}/keys`),
    get(path`users/${me()}/tokens`),
  ]);
  return { keys, tokens };
}

export function view({ keys, tokens }) {
  const { access, version } = state.about;
  const roles = Object.entries(access).map(([project, { role }]) => `${role} of ${project}`);
  const licence = ([name, file], index) => [
    index > 0 && ", ",
    h("a", { href: `dashboard/libraries/${file}` }, name),
  ];
  return [
    heading(title()),
    h(
      "div.card",
      facts({
        Name: me(),
        Roles: prose([isAdmin() && "admin", ...roles].filter(Boolean).join(", ") || "none"),
      }),
    ),
    keysCard(keys),
    tokensCard(tokens),
    h(
      "p.hint",
      `This is vmq ${version}. The licences of its terminal and screen: `,
      Object.entries(LICENCES).map(licence),
      ".",
    ),
  ];
}

function keysCard(keys) {
  const askToRemove = ({ id }) =>
    askFirst(
      "Remove this key?",
      "New VMs do not get it. Those that have booted keep it.",
      "Remove",
      () => remove(path`users/${me()}/keys/${id}`),
    );
  const columns = {
    Key: (key) => h("span.prose", key.comment || key.type),
    Fingerprint: (key) => h("code.prose", key.fingerprint),
    Added: (key) => date(key.added_at),
    [ACTIONS]: (key) => button("Remove", () => askToRemove(key), { class: "danger" }),
  };
  const none =
    "Your new VMs get these keys, so that you can reach them with ssh. The terminal here needs none.";
  return card(
    "SSH keys",
    button("Add a key", askForKey),
    table(keys, columns, { key: (key) => key.id, none }),
  );
}

function askForKey() {
  const hint =
    "The line in a file such as ~/.ssh/id_ed25519.pub. Never give anyone the file without .pub.";
  ask({
    title: "Add an SSH key",
    body: (form) => linesField(form, "keys", "Public key", { required: true, rows: 4, hint }),
    label: "Add",
    send: async ({ keys }) => {
      const { booted_vms } = await post(path`users/${me()}/keys`, { keys });
      notify(
        booted_vms
          ? `new VMs get the key, but not your ${counted(booted_vms, "older VM")}`
          : "your new VMs get the key",
      );
    },
  });
}

function tokensCard(tokens) {
  const consequence = "Whatever uses it is signed out, which may be this browser.";
  const askToRevoke = ({ id }) =>
    askFirst(`Revoke token ${id}?`, consequence, "Revoke", () =>
      remove(path`users/${me()}/tokens/${id}`),
    );
  const columns = {
    Token: (token) => `#${token.id}`,
    Made: (token) => moment(token.created_at),
    Expires: (token) => (token.expires_at ? date(token.expires_at) : "never"),
    "Only for":
      tokens.some((token) => token.confined_to) && ((token) => token.confined_to?.join(", ")),
    [ACTIONS]: (token) => button("Revoke", () => askToRevoke(token), { class: "danger" }),
  };
  return card(
    "Tokens",
    button("New token", askForToken),
    table(tokens, columns, { key: (token) => token.id, none: "You have none." }),
  );
}

function askForToken() {
  const hint = !isAdmin() && "It lasts no longer than the one with which you are signed in.";
  ask({
    title: "New token",
    values: { lifetime_s: 30 * DAY_S },
    body: (form) => [
      h("p", "A token lets a program, or another browser, act as you."),
      selectField(form, "lifetime_s", "Good for", LIFETIMES, { hint }),
    ],
    label: "Make it",
    send: async (values) => showToken(await post(path`users/${me()}/tokens`, values)),
  });
}
