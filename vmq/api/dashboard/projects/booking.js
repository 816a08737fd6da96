// The form for a standing reservation.

import { notify } from "../core/actions.js";
import { get, path, post } from "../core/api.js";
import { addDays, inputValue, isoTime } from "../core/dates.js";
import { h } from "../core/dom.js";
import { DAY_S, HOUR_S, MINUTE_S, counted, longSpan } from "../core/format.js";
import { now } from "../core/state.js";
import { sizeFields, timesUpTo } from "../request/sizes.js";
import { ask, show } from "../widgets/dialog.js";
import {
  NAME,
  fieldRow,
  numberField,
  numberOf,
  selectField,
  textField,
} from "../widgets/fields.js";

const INTERVALS = [
  [null, "Only once"],
  [DAY_S, "Every day"],
  [7 * DAY_S, "Every week"],
  [14 * DAY_S, "Every two weeks"],
];
const LESSON_S = 90 * MINUTE_S;
const TERM_DAYS = 12 * 7;

export async function offerBooking(project) {
  const choices = await get(path`overview/choices/${project}`);
  if (!choices.rights.includes("at")) {
    return show(
      `Project ${project} may not reserve`,
      h("p", "An admin can allow that in its settings."),
    );
  }
  const tomorrow = addDays(now(), 1);
  tomorrow.setHours(10, 0);
  const termDays = Math.min(TERM_DAYS, Math.floor((choices.max_advance_s ?? Infinity) / DAY_S) - 1);
  const values = {
    at: inputValue(tomorrow),
    until: inputValue(addDays(now(), termDays)).slice(0, 10),
    time_s: 2 * HOUR_S,
    every_s: 7 * DAY_S,
    count: Math.max(choices.members.length, 1),
    cpus: 1,
    memory_mib: Math.min(1024, choices.max_memory_mib ?? Infinity),
  };
  ask({
    title: `Reserve room for ${project}`,
    values,
    body: (form) => fields(form, choices),
    label: "Reserve",
    send: (entered) => book(project, entered),
  });
}

function fields(form, choices) {
  const lengths = [...timesUpTo(7 * DAY_S), [LESSON_S, longSpan(LESSON_S)]].sort(
    ([a], [b]) => a - b,
  );
  return [
    textField(form, "name", "Name", { ...NAME, required: true }),
    fieldRow(
      textField(form, "at", "First start", { type: "datetime-local", required: true }),
      selectField(form, "time_s", "Length", lengths),
    ),
    fieldRow(
      selectField(form, "every_s", "Repeats", INTERVALS),
      form.values.every_s && textField(form, "until", "Last day", { type: "date", required: true }),
    ),
    sizeFields(form, choices, numberField(form, "count", "Seats", { required: true })),
    h("p.hint", "A seat is room for one VM of this size."),
  ];
}

async function book(project, { at, until, count, ...rest }) {
  const { name, starts } = await post("reservations", {
    ...rest,
    project,
    at: isoTime(at),
    until: rest.every_s && isoTime(`${until}T23:59`),
    count: numberOf(count),
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  notify(`reservation ${name} is booked for ${counted(starts.length, "date")}`);
}
