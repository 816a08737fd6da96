// The end of a VM's console or of its command's output, fetched a piece at a time.

import { request } from "./api.js";

const KEPT_BYTES = 64 * 1024;
const ESCAPES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07|[ -/]*[0-~])/g;
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Bring what was `known` up to date. A guest may have printed gigabytes, so skip to the end. */
export async function tail(vm, stream, known) {
  const read = (offset) => request("GET", `vms/${vm}/logs?stream=${stream}&offset=${offset}`);
  const old =
    known?.vm === vm && known.stream === stream
      ? known
      : { vm, stream, length: 0, raw: new Uint8Array() };
  const length = Number((await read(Number.MAX_SAFE_INTEGER)).headers.get("Vmq-Length"));
  if (length === old.length) return old;
  const offset = Math.max(old.length, length - KEPT_BYTES);
  const added = new Uint8Array((await read(offset)).bytes);
  const raw = Uint8Array.from([...old.raw, ...added.slice(-KEPT_BYTES)].slice(-KEPT_BYTES));
  return { vm, stream, length: offset + added.length, raw };
}

export function readable({ raw, length }) {
  const text = new TextDecoder().decode(raw).replace(ESCAPES, "").replace(UNPRINTABLE, "");
  return length > raw.length ? `[for what came before, use vmq logs]\n${text}` : text;
}
