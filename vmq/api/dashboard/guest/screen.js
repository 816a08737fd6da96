// A VM's display in the page.

import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { linesField } from "../widgets/fields.js";
import { Connection } from "./connection.js";
import { library } from "./tunnel.js";

const KEY_PAUSE_MS = 20; // the keyboard's buffer is small
const [RETURN, TAB, SHIFT] = [0xff0d, 0xff09, 0xffe1];
const SHIFTED = /[A-Z~!@#$%^&*()_+{}|:"<>?]/;

export const screen = (props) => h("vmq-screen.guest", { props });

class Screen extends Connection {
  #Viewer;
  #viewer;

  async prepare() {
    this.#Viewer = (await library("novnc/core/rfb.js")).default;
  }

  target() {
    return path`vms/${this.props.vm}/tunnel/display`;
  }

  attach(socket, view) {
    this.#viewer = new this.#Viewer(view, socket);
    Object.assign(this.#viewer, { scaleViewport: true, background: "transparent" });
  }

  focus() {
    this.#viewer.focus();
  }

  tools() {
    return [
      button("Type text", () => this.#askForText()),
      button("Ctrl+Alt+Del", () => this.#viewer.sendCtrlAltDel()),
    ];
  }

  /** For pasting, and for phones, which show no keyboard for a picture. */
  #askForText() {
    const hint = "It is typed key by key, as on a US keyboard. A new line presses Enter.";
    ask({
      title: "Type on the screen",
      values: { text: "" },
      body: (form) => linesField(form, "text", "Text", { hint, maxlength: 2000 }),
      label: "Type",
      send: ({ text }) => this.#type(text),
    });
  }

  async #type(text) {
    for (const letter of text) {
      const needsShift = SHIFTED.test(letter);
      if (needsShift) this.#viewer.sendKey(SHIFT, "ShiftLeft", true);
      this.#viewer.sendKey({ "\n": RETURN, "\t": TAB }[letter] ?? letter.codePointAt(0));
      if (needsShift) this.#viewer.sendKey(SHIFT, "ShiftLeft", false);
      await new Promise((resolve) => setTimeout(resolve, KEY_PAUSE_MS));
    }
  }
}

customElements.define("vmq-screen", Screen);
