// The end of one of a guest's streams, as it grows. Text is only ever added, and nothing moves
// while the reader has scrolled up or selected something.

import { expected } from "../core/api.js";
import { h, render } from "../core/dom.js";
import { sentence } from "../core/wording.js";
import { button } from "../widgets/buttons.js";
import { endOfStream, readStream } from "./streams.js";

const PIECE_BYTES = 64 * 1024;
const MAX_BYTES = 4 * 1024 * 1024;
const POLL_MS = 1500;
const FINAL_POLL_MS = 10_000; // the last of it may arrive after the guest is down
const ESCAPES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07|[ -/]*[0-~])/g;
const UNFINISHED_ESCAPE = /\x1b(\[[0-?]{0,40})?$/;
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const readable = (text) => text.replace(ESCAPES, "").replace(UNPRINTABLE, "");

export function output(vm, stream, label) {
  const props = { vm: vm.id, stream, label, revision: vm.state };
  return h("vmq-output", { key: `${vm.id} ${stream}`, props });
}

class Output extends HTMLElement {
  #props;
  #pieces = []; // each is `{ offset, node }`
  #end = 0;
  #decoder = new TextDecoder();
  #heldBack = "";
  #note = "Loading…";
  #timer;
  #isPolling = false;

  set props(props) {
    const hasChanged = this.#props?.revision !== props.revision;
    this.#props = props;
    if (hasChanged) this.#poll();
  }

  connectedCallback() {
    this.#draw();
    this.#poll();
  }

  get #pre() {
    return this.querySelector("pre");
  }

  get #start() {
    return this.#pieces[0]?.offset ?? 0;
  }

  get #isBeingRead() {
    const { scrollTop, scrollHeight, clientHeight } = this.#pre;
    const selection = getSelection();
    const hasSelection = !selection.isCollapsed && selection.containsNode(this.#pre, true);
    return hasSelection || scrollHeight - clientHeight - scrollTop > 5;
  }

  #draw() {
    const earlier = () => this.#showEarlier().catch(expected);
    const attributes = { tabindex: 0, "aria-label": this.#props.label, hidden: !this.#end };
    render(
      this,
      this.#start > 0 && button("Show earlier lines", earlier),
      h("pre", { ...attributes, props: {} }),
      this.#note && h("p.hint", this.#note),
    );
  }

  async #poll() {
    if (!this.isConnected || this.#isPolling) return;
    clearTimeout(this.#timer);
    this.#isPolling = true;
    let isFinal = false;
    try {
      if (!document.hidden) isFinal = await this.#catchUp();
      this.#note = this.#end ? null : `Nothing${isFinal ? "" : " yet"}.`;
    } catch (error) {
      this.#note = sentence(expected(error).message);
    }
    this.#isPolling = false;
    this.#draw();
    this.#timer = setTimeout(() => this.#poll(), isFinal ? FINAL_POLL_MS : POLL_MS);
  }

  /** A guest may have printed gigabytes, so this skips to the end unless someone is reading. */
  async #catchUp() {
    const { vm, stream } = this.#props;
    const { length, isFinal } = await endOfStream(vm, stream);
    if (length <= this.#end) return isFinal;
    const offset = this.#isBeingRead ? this.#end : Math.max(this.#end, length - PIECE_BYTES);
    if (this.#isBeingRead && this.#end - this.#start > MAX_BYTES) return false;
    const { bytes } = await readStream(vm, stream, offset);
    if (offset === this.#end || !this.#isBeingRead) this.#append(offset, bytes);
    return isFinal && this.#end >= length;
  }

  #append(offset, bytes) {
    const follows = !this.#isBeingRead;
    const text = this.#heldBack + this.#decoder.decode(bytes, { stream: true });
    this.#heldBack = text.match(UNFINISHED_ESCAPE)?.[0] ?? "";
    const node = new Text(readable(text.replace(UNFINISHED_ESCAPE, "")));
    const keptFrom = offset > this.#end ? offset : offset - 4 * PIECE_BYTES;
    while (follows && this.#pieces[0]?.offset < keptFrom) this.#pieces.shift().node.remove();
    this.#pieces.push({ offset, node });
    this.#end = offset + bytes.length;
    this.#pre.append(node);
    this.#draw();
    if (follows) this.#pre.scrollTop = this.#pre.scrollHeight;
  }

  async #showEarlier() {
    const [{ vm, stream }, start] = [this.#props, this.#start];
    const offset = Math.max(start - 4 * PIECE_BYTES, 0);
    const { bytes } = await readStream(vm, stream, offset);
    if (start !== this.#start) return;
    const node = new Text(readable(new TextDecoder().decode(bytes.slice(0, start - offset))));
    const height = this.#pre.scrollHeight;
    this.#pieces.unshift({ offset, node });
    this.#pre.prepend(node);
    this.#pre.scrollTop = this.#pre.scrollHeight - height - this.#pre.clientHeight / 2;
    this.#draw();
  }
}

customElements.define("vmq-output", Output);
