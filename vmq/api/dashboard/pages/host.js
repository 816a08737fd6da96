// One host: its load, its devices and its maintenance.

import { get, path, post, remove } from "../core/api.js";
import { addDays, addSeconds, inputValue, isoTime, startOfDay } from "../core/dates.js";
import { h } from "../core/dom.js";
import { HOUR_S, counted, moment, number, size } from "../core/format.js";
import { isAdmin } from "../core/rights.js";
import { link } from "../core/route.js";
import { now } from "../core/state.js";
import { badge, callout, card, facts, heading, prose, when } from "../widgets/basics.js";
import { actionButton, button, linkButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { checkField, fieldRow, textField } from "../widgets/fields.js";
import { lanes, legend } from "../widgets/lanes.js";
import { ACTIONS, table } from "../widgets/table.js";
import { booked, hostBadge } from "./hosts.js";

export const title = (data) => data?.host.name ?? "Host";

export async function load({ item }) {
  const [host, maintenance, timeline] = await Promise.all([
    get(path`hosts/${item}`),
    get("maintenance"),
    get("timeline", { match: item, span_s: 24 * HOUR_S, limit: 1 }), // the shortest name is first
  ]);
  return { host, timeline, maintenance: maintenance.filter((each) => each.host === host.name) };
}

export function view({ host, timeline, maintenance }) {
  const jobs = linkButton("Its jobs", link("jobs", { host: host.name }));
  return [
    heading([host.name, hostBadge(host)], jobs, isAdmin() && drainButton(host)),
    host.reason && callout("waiting", host.reason),
    h("div.card", facts(factsOf(host))),
    card("The next 24 hours", legend(timeline), lanes(timeline)),
    maintenanceCard(host, maintenance),
    host.devices.length > 0 && devicesCard(host),
  ];
}

function factsOf(host) {
  const labels = Object.entries(host.labels).map(([name, value]) => `${name}=${value}`);
  return {
    vCPUs: booked(host, "cpus", number),
    Memory: booked(host, "memory_mib", size),
    Disk: booked(host, "disk_mib", size),
    "Free disk": host.free_disk_mib !== null && size(host.free_disk_mib),
    VMs: host.vms,
    "Last heard": host.seen_at && when(host.seen_at),
    Version: host.version,
    Accelerator: host.version && host.capabilities.accel,
    Labels: prose(labels.join(", ")),
    "Only for": host.projects.join(", "),
    Note: prose(host.note),
  };
}

function drainButton({ name, state, vms }) {
  if (state === "draining") {
    return actionButton("Take jobs again", `undrain ${name}`, () =>
      post(path`hosts/${name}/undrain`),
    );
  }
  const askToDrain = () =>
    ask({
      title: `Drain ${name}?`,
      values: { evacuate: false },
      body: (form) => [
        h("p", `It takes no new jobs until you end that. It has ${counted(vms, "VM")} running.`),
        checkField(form, "evacuate", "Also move its VMs and disks to other hosts"),
      ],
      label: "Drain",
      send: (values) => post(path`hosts/${name}/drain`, values),
    });
  return button("Drain", askToDrain);
}

function maintenanceCard(host, maintenance) {
  const cancel = ({ id }) =>
    actionButton("Call off", `maintenance ${id}`, () => remove(path`maintenance/${id}`));
  const columns = {
    From: (each) => moment(each.start),
    Until: (each) => moment(each.end),
    For: (each) => prose(each.note),
    [ACTIONS]: isAdmin() && cancel,
  };
  return card(
    "Maintenance",
    isAdmin() && button("Book maintenance", () => askToBook(host)),
    table(maintenance, columns, { key: (each) => each.id, none: "None is booked." }),
  );
}

function askToBook({ name }) {
  const tomorrow = addSeconds(addDays(startOfDay(now()), 1), 8 * HOUR_S);
  const time = { type: "datetime-local", required: true };
  ask({
    title: `Book maintenance of ${name}`,
    values: {
      start: inputValue(tomorrow),
      end: inputValue(addSeconds(tomorrow, 2 * HOUR_S)),
      note: "",
    },
    body: (form) => [
      h("p", "It takes no jobs then, and those that are still running are suspended."),
      fieldRow(textField(form, "start", "From", time), textField(form, "end", "Until", time)),
      textField(form, "note", "What for", { hint: "Everyone can read this.", maxlength: 200 }),
    ],
    label: "Book",
    send: ({ start, end, note }) =>
      post("maintenance", { host: name, start: isoTime(start), end: isoTime(end), note }),
  });
}

function devicesCard({ devices }) {
  const columns = {
    Address: (device) => device.address,
    Kind: (device) => device.kind,
    Model: (device) => device.model,
    State: (device) => badge(device.state),
    Problem: (device) => prose(device.problem),
  };
  return card("Devices", null, table(devices, columns, { key: (device) => device.address }));
}
