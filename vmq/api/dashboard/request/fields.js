// The fields of the form for a new job. Each offers only what the project allows.

import { addSeconds, inputValue } from "../core/dates.js";
import { h } from "../core/dom.js";
import { HOUR_S, MINUTE_S, longSpan, size } from "../core/format.js";
import { now } from "../core/state.js";
import {
  NAME,
  checkField,
  fieldRow,
  fileField,
  linesField,
  numberField,
  selectField,
  textField,
} from "../widgets/fields.js";
import { named } from "../widgets/filters.js";
import { sizeFields, timesUpTo } from "./sizes.js";
import { EACH_MEMBER, deviceOptions, limitsOf, usableImages } from "./spec.js";

const IDLE_SPANS = [
  [null, "Let it run on"],
  ...[15 * MINUTE_S, 30 * MINUTE_S, HOUR_S, 4 * HOUR_S].map((s) => [
    s,
    `Suspend it after ${longSpan(s)}`,
  ]),
];
const STARTS = [
  [null, "As usual"],
  [true, "Warm: from a VM that has booted"],
  [false, "Cold: boot a new VM"],
];

export function mainFields(form, choices, projects) {
  const { isCommand, reservation, isPrivate, time_s, user } = form.values;
  const images = named(usableImages(choices, isCommand).map(({ name }) => name));
  const booked = choices.reservations.find(({ name }) => name === reservation);
  const times = timesUpTo(isPrivate ? null : choices.max_time_s, time_s);
  return [
    isCommand && commandFields(form),
    fieldRow(
      selectField(form, "image", "Image", images, { hint: "The system that the VM starts with." }),
      textField(form, "name", "Name", {
        ...NAME,
        ...(user === EACH_MEMBER
          ? { required: true }
          : { hint: "If you leave it empty, one is made up." }),
      }),
      projects.length > 1 && selectField(form, "project", "Project", named(projects)),
    ),
    whoAndWhen(form, choices),
    sizeFields(
      form,
      limitsOf(choices, booked),
      !booked && selectField(form, "time_s", "Time limit", times),
    ),
    !isCommand && [
      checkField(form, "keep", "Keep its files", {
        hint: "You can then shut it down, and start it again another day.",
      }),
      checkField(form, "vnc", "Give it a screen", {
        hint: "For a desktop or an installer. A terminal needs none.",
      }),
    ],
  ];
}

function commandFields(form) {
  return [
    linesField(form, "command", "Command", {
      required: true,
      placeholder: "python3 analyse.py",
      hint: "It runs in a fresh VM, in the folder that you send, and the VM goes when it ends.",
    }),
    fieldRow(
      fileField(form, "folder", "Folder to send", { webkitdirectory: true }),
      linesField(form, "results", "Files to get back", {
        rows: 1,
        placeholder: "out.csv",
        hint: "One file or folder on each line.",
      }),
    ),
  ];
}

function whoAndWhen(form, { members, reservations }) {
  const eachMember = form.values.isCommand ? [] : [[EACH_MEMBER, "Each member, one of their own"]];
  const owners = [[null, "Me"], ...eachMember, ...named(members)];
  const sessions = reservations.map(({ name }) => [name, `During ${name}`]);
  return (
    members.length + sessions.length > 0 &&
    fieldRow(
      members.length > 0 && selectField(form, "user", "For", owners),
      sessions.length > 0 &&
        selectField(form, "reservation", "When it runs", [[null, "Any time"], ...sessions]),
    )
  );
}

export function moreFields(form, choices) {
  const { isCommand, image, reservation } = form.values;
  const devices = deviceOptions(choices);
  const { disk_mib, runs_commands } = choices.images.find(({ name }) => name === image);
  const max = choices.max_disk_mib && Math.max(Math.floor(choices.max_disk_mib / 1024), 1);
  return h(
    "details",
    { key: "more" },
    h("summary", "More options"),
    h(
      "div.stack",
      fieldRow(
        numberField(form, "disk_mib", "Disk, in GiB", {
          max,
          hint: `By default the image's ${size(disk_mib)}.`,
        }),
        selectField(form, "networks", "Network", [...named(choices.networks), ["", "None"]]),
        devices.length > 0 && selectField(form, "devices", "Devices", [[null, "None"], ...devices]),
      ),
      isCommand ? batchFields(form, choices) : vmFields(form),
      fieldRow(
        runs_commands &&
          selectField(form, "warm", "Start", STARTS, {
            hint: "A warm start is quicker from the second time on.",
          }),
        textField(form, "after", "Only after", { hint: "The jobs that must succeed first." }),
        choices.rights.includes("at") && !reservation && startField(form, choices),
      ),
      choices.has_private_quota &&
        checkField(form, "isPrivate", "Use the project's private quota", {
          hint: "It then starts at once, or is refused.",
        }),
    ),
  );
}

function vmFields(form) {
  return fieldRow(
    numberField(form, "count", "Number of VMs", { placeholder: 1, hint: "They start together." }),
    selectField(form, "suspend_idle_s", "When unused", IDLE_SPANS, {
      hint: "Opening its terminal or screen wakes it.",
    }),
  );
}

function batchFields(form, { datasets }) {
  const hint = "Once for each number. The command finds its own in $VMQ_INDEX.";
  return [
    fieldRow(
      textField(form, "array", "Run it many times", { placeholder: "1-100", hint }),
      form.values.array && numberField(form, "throttle", "At most at once"),
      numberField(form, "retries", "Retries", {
        min: 0,
        placeholder: 0,
        hint: "If it does not succeed.",
      }),
    ),
    datasets.length > 0 &&
      selectField(form, "datasets", "Dataset", [[null, "None"], ...named(datasets)], {
        hint: "It is in /data, under its name.",
      }),
    linesField(form, "env", "Variables", {
      rows: 2,
      placeholder: "NAME=value",
      hint: "One on each line.",
    }),
  ];
}

function startField(form, { max_advance_s }) {
  const max = max_advance_s !== null && inputValue(addSeconds(now(), max_advance_s));
  return textField(form, "at", "Reserve a start", {
    type: "datetime-local",
    max,
    hint: "By default, as soon as there is room.",
  });
}
