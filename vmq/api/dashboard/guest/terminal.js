// A terminal in the page, on root's shell or on the serial console.

import { path, queryString } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "../widgets/buttons.js";
import { Connection } from "./connection.js";
import { library } from "./tunnel.js";
import { allowStyles } from "./xterm_styles.js";

const OPTIONS = {
  cursorBlink: true,
  fontFamily: "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace",
  fontSize: 14,
  scrollback: 5000,
  theme: { background: "#0c0f14", foreground: "#d5dbe5" },
};
const KEYS_THAT_PHONES_LACK = {
  Esc: "\x1b",
  Tab: "\t",
  "Ctrl+C": "\x03",
  "↑": "\x1b[A",
  "↓": "\x1b[B",
};

export const shell = (props) => h("vmq-terminal.guest", { props: { ...props, isShell: true } });
export const serialConsole = (props) => h("vmq-terminal.guest", { props });

class TerminalView extends Connection {
  #terminal;
  #socket;

  async prepare(view) {
    const files = ["xterm/lib/xterm.mjs", "addon-fit/lib/addon-fit.mjs"];
    const [{ Terminal }, { FitAddon }] = await Promise.all(files.map(library));
    await allowStyles();
    if (this.#terminal || !this.isConnected) return;
    const [terminal, fitter] = [new Terminal(OPTIONS), new FitAddon()];
    this.#terminal = terminal;
    terminal.loadAddon(fitter);
    terminal.open(view);
    fitter.fit();
    new ResizeObserver(() => view.clientWidth && fitter.fit()).observe(view);
    terminal.attachCustomKeyEventHandler((event) => !this.#isCopyOrPaste(event));
    terminal.onData((keys) => this.#send(new TextEncoder().encode(keys)));
    terminal.onBinary((keys) => this.#send(Uint8Array.from(keys, (key) => key.charCodeAt(0))));
    terminal.onResize(() => this.#sendSize());
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#terminal?.dispose();
  }

  target() {
    const { vm, isShell } = this.props;
    return isShell
      ? path`vms/${vm}/shell` + queryString(this.#size)
      : path`vms/${vm}/tunnel/console`;
  }

  attach(socket) {
    if (this.#socket) this.#terminal.writeln("");
    this.#socket = socket;
    // Ctrl+W deletes a word in a shell, and no page can keep it from closing the tab.
    const askFirst = (event) => event.preventDefault();
    addEventListener("beforeunload", askFirst);
    socket.addEventListener("close", () => removeEventListener("beforeunload", askFirst));
    socket.addEventListener("message", ({ data }) => this.#terminal.write(new Uint8Array(data)));
    this.#sendSize();
  }

  focus() {
    this.#terminal.focus();
  }

  tools() {
    const press = (keys) => {
      this.#terminal.input(keys);
      this.focus();
    };
    const each = Object.entries(KEYS_THAT_PHONES_LACK);
    return each.map(([label, keys]) =>
      button(label, null, { class: "for-touch", onclick: () => press(keys) }),
    );
  }

  get #size() {
    return { rows: this.#terminal.rows, columns: this.#terminal.cols };
  }

  /** A serial line has no way to tell its size. */
  #sendSize() {
    if (this.props.isShell) this.#send(JSON.stringify(this.#size));
  }

  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** These are left to the browser. Without a selection, Ctrl+C interrupts as usual. */
  #isCopyOrPaste({ ctrlKey, key }) {
    return ctrlKey && (key === "v" || (key === "c" && this.#terminal.hasSelection()));
  }
}

customElements.define("vmq-terminal", TerminalView);
