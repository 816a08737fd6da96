// The sizes and times from which a person may choose.

import { DAY_S, HOUR_S, MINUTE_S, longSpan, number, size } from "../core/format.js";
import { fieldRow, selectField } from "../widgets/fields.js";

const CPUS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];
const MEMORY_MIB = [128, 256, 512, ...[...CPUS, 384, 512, 768, 1024].map((gib) => gib * 1024)];
const TIMES_S = [
  ...[5, 15, 30].map((minutes) => minutes * MINUTE_S),
  ...[1, 2, 3, 4, 8, 12].map((hours) => hours * HOUR_S),
  ...[1, 2, 3, 7, 14, 30, 90].map((days) => days * DAY_S),
];

/** The round values up to the limit, with the limit itself and the present value. */
function upTo(values, limit, present, format) {
  const all = new Set(
    [...values, limit, present].filter((value) => value && value <= (limit ?? Infinity)),
  );
  if (present) all.add(present);
  return [...all].sort((a, b) => a - b).map((value) => [value, format(value)]);
}

export const timesUpTo = (limit, present) => upTo(TIMES_S, limit, present, longSpan);

export const sizeOptions = (limit, present) => upTo(MEMORY_MIB, limit, present, size);

export function sizeFields(form, { max_cpus, max_memory_mib }, ...more) {
  const { cpus, memory_mib } = form.values;
  return fieldRow(
    selectField(form, "cpus", "vCPUs", upTo(CPUS, max_cpus, cpus, number)),
    selectField(form, "memory_mib", "Memory", sizeOptions(max_memory_mib, memory_mib)),
    more,
  );
}
