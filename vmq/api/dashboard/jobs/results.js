// What a job has printed, and the files that it has sent back.

import { Refusal, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { save } from "../core/downloads.js";
import { setFilter } from "../core/route.js";
import { tar } from "../core/tar.js";
import { output } from "../guest/output.js";
import { resultsOf, wholeStream } from "../guest/streams.js";
import { card } from "../widgets/basics.js";
import { actionButton, button } from "../widgets/buttons.js";
import { isDown } from "./status.js";

const TASKS_AT_ONCE = 200;

export function outputCards(job, vm, query) {
  const bootMessages = (...controls) => streamCard("Boot messages", vm, "console", controls);
  if (!job.command.length) return bootMessages();
  const toggle = button(query.boot ? "Hide" : "Show", () => setFilter({ boot: !query.boot }));
  return [
    job.results.length > 0 && resultsCard(job, vm),
    streamCard("Output", vm, "stdout"),
    streamCard("Errors", vm, "stderr"),
    query.boot ? bootMessages(toggle) : card("Boot messages", toggle),
  ];
}

function streamCard(title, vm, stream, controls) {
  const download = async () => save(await wholeStream(vm.id, stream), `${vm.name}.${stream}.txt`);
  const downloadButton = actionButton("Download", `download ${vm.id} ${stream}`, download);
  return card(title, [downloadButton, controls], output(vm, stream, title));
}

function resultsCard(job, vm) {
  const download = async () => {
    const results = await resultsOf(vm);
    if (!results.size) throw new Refusal(`${vm.name} sent back no files`);
    save(results, `${vm.name}.tar.gz`);
  };
  const isOver = isDown(job) || vm.exit_status !== null;
  return card(
    "Results",
    isOver && actionButton("Download", `results ${vm.id}`, download, { class: "primary" }),
    h(
      "p.padded.prose",
      job.results.join(", "),
      !isOver && " will be here when the command has ended.",
    ),
  );
}

/** One tar, with a gzipped tar for each task that has sent files. */
export async function downloadArrayResults(array) {
  const entries = [];
  for await (const vm of endedVmsOf(array)) {
    const blob = await resultsOf(vm);
    if (blob.size) entries.push({ name: `${array.name}/${vm.name}.tar.gz`, blob });
  }
  if (!entries.length) throw new Refusal(`no task of ${array.name} has sent back files`);
  save(tar(entries), `${array.name}.tar`);
}

async function* endedVmsOf(array) {
  for (let after = 0; after !== undefined;) {
    const tasks = await get("jobs", {
      array: array.id,
      state: "done",
      after,
      limit: TASKS_AT_ONCE,
    });
    yield* tasks.flatMap((task) => task.vms);
    after = tasks.at(-1)?.id;
  }
}
