// Reads what a guest has written: its console, or its command's output and results.

import { Refusal, path, queryString, request } from "../core/api.js";

const CUT_OFF = /\[(vmq keeps no more than .*) of this output\]\n$/;

/** A piece from `offset` on, with the length of the whole and whether more can come. */
export async function readStream(vm, stream, offset) {
  const target = path`vms/${vm}/logs` + queryString({ stream, offset });
  const { bytes, header } = await request("GET", target);
  return {
    bytes: new Uint8Array(bytes),
    length: Number(header("Vmq-Length")),
    isFinal: header("Vmq-Final") === "true",
  };
}

export const endOfStream = (vm, stream) => readStream(vm, stream, Number.MAX_SAFE_INTEGER);

/** All that there was when this began. The browser keeps a large Blob on its disk. */
export async function wholeStream(vm, stream) {
  const { length } = await endOfStream(vm, stream);
  let whole = new Blob();
  while (whole.size < length) {
    const { bytes } = await readStream(vm, stream, whole.size);
    if (!bytes.length) throw new Refusal("the output was deleted while it was being read");
    whole = new Blob([whole, bytes]);
  }
  return whole;
}

/** A gzipped tar, which is empty if the guest sent none. */
export async function resultsOf(vm) {
  const results = await wholeStream(vm.id, "results");
  const cutOff = (await results.slice(-100).text()).match(CUT_OFF);
  if (cutOff) throw new Refusal(`the files of ${vm.name} are too large: ${cutOff[1]}`);
  return results;
}
