// What the terminal and the screen share: connecting whenever the VM runs, and saying how that goes.
//
// A subclass has `prepare(view)`, which loads its library, `target()`, `attach(socket, view)`,
// `focus()` and `tools()`.

import { expected } from "../core/api.js";
import { h, render } from "../core/dom.js";
import { sentence } from "../core/wording.js";
import { button } from "../widgets/buttons.js";
import { openTunnel } from "./tunnel.js";

const SLOW_MS = 4000;

export class Connection extends HTMLElement {
  #props;
  #status = "idle"; // or connecting, open, closed
  #note = "";
  #attempt = new AbortController();

  get props() {
    return this.#props;
  }

  /** `{ vm, obstacle }`: the second says why the VM cannot be connected to now, if it cannot. */
  set props(props) {
    const wasObstructed = this.#props?.obstacle;
    this.#props = props;
    if (!this.isConnected) return;
    if (wasObstructed && !props.obstacle && this.#status !== "open") this.#connect();
    else this.#draw();
  }

  connectedCallback() {
    this.addEventListener("keydown", (event) => this.#leaveOnKey(event), { capture: true });
    this.#draw();
    if (!this.#props.obstacle) this.#connect();
  }

  disconnectedCallback() {
    this.#attempt.abort();
  }

  get #view() {
    return this.querySelector(".view");
  }

  async #connect() {
    this.#attempt.abort();
    const { signal } = (this.#attempt = new AbortController());
    const say = (status, note) => signal.aborted || this.#setStatus(status, note);
    say("connecting", "Connecting…");
    const timer = setTimeout(
      () => say("connecting", "Waiting for the VM to answer. It may still be booting…"),
      SLOW_MS,
    );
    try {
      await this.prepare(this.#view);
      if (signal.aborted) return;
      const socket = await openTunnel(this.target(), signal);
      socket.addEventListener("close", () => say("closed", "The connection has ended."));
      this.attach(socket, this.#view);
      say("open", "Connected. Ctrl+] takes the keyboard back to the page.");
      if (!document.activeElement.closest("dialog, input, select")) this.focus();
    } catch (error) {
      say("closed", sentence(expected(error).message));
    } finally {
      clearTimeout(timer);
    }
  }

  #setStatus(status, note) {
    this.#status = status;
    this.#note = note;
    this.#draw();
  }

  #leaveOnKey(event) {
    if (!event.ctrlKey || event.altKey || (event.key !== "]" && event.code !== "BracketRight"))
      return;
    event.preventDefault();
    event.stopPropagation();
    this.querySelector(".toolbar button").focus();
  }

  #draw() {
    const { obstacle } = this.#props;
    const isOpen = this.#status === "open";
    const fill = () =>
      document.fullscreenElement ? document.exitFullscreen() : this.requestFullscreen();
    const mayRetry = this.#status === "closed" && !obstacle;
    render(
      this,
      h(
        "div.toolbar",
        h("p.prose", { "aria-live": "polite" }, obstacle || this.#note),
        mayRetry && button("Connect again", () => this.#connect(), { class: "primary" }),
        h("div.controls", isOpen && this.tools()),
        button("Full screen", fill, { hidden: !document.fullscreenEnabled }),
      ),
      h("div.view", { class: (obstacle || !isOpen) && "dimmed", props: {} }),
    );
  }
}
