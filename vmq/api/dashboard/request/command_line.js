// The command that would ask for the same job.

import { spanParts } from "../core/format.js";
import { shellQuoted } from "../jobs/status.js";

const sizeText = (mib) => (mib % 1024 ? `${mib}M` : `${mib / 1024}G`);
const spanText = (spanS) =>
  spanParts(spanS)
    .map(({ unit, count }) => count + unit[0])
    .join("");
const each = (option, values) => values.flatMap((value) => [option, value]);
const pairs = (object) => Object.entries(object).map((pair) => pair.join("="));

/** A field that is not here has an option of its own name, with its value as it is. */
const OPTIONS = {
  memory_mib: (mib) => ["--memory", sizeText(mib)],
  disk_mib: (mib) => ["--disk", sizeText(mib)],
  time_s: (spanS) => ["--time", spanText(spanS)],
  suspend_idle_s: (spanS) => ["--suspend-idle", spanText(spanS)],
  at: (time) => ["--at", time.replace(":00.000Z", "Z")],
  devices: (counts) => each("--device", pairs(counts)),
  networks: (names) => each("--network", names.length ? names : ["none"]),
  datasets: (names) => each("--dataset", names),
  after: (jobs) => each("--after", jobs),
  keep: (isKept) => [isKept ? "--keep" : "--no-keep"],
  warm: (isWarm) => [isWarm ? "--warm" : "--cold"],
  vnc: () => ["--vnc"],
};

export function commandLine({ command, ...spec }, { folder, isForEachMember }) {
  const options = Object.entries(spec).flatMap(
    ([name, value]) => OPTIONS[name]?.(value) ?? [`--${name}`, value],
  );
  if (isForEachMember) options.push("--each-member");
  const words = command
    ? ["run", ...options, ...commandOptions(command, folder), "--detach", "--", ...command.argv]
    : ["submit", ...options];
  return ["vmq", ...words.map(String).map(shellQuoted)].join(" ");
}

function commandOptions({ results, env }, folder) {
  return [
    ...each("--send", folder ? [folder] : []),
    ...each("--fetch", results),
    ...each("--env", pairs(env)),
  ];
}
