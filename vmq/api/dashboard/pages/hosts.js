import { get } from "../api.js";
import { h } from "../dom.js";
import { number, size } from "../format.js";
import {
  PAGE_SIZE,
  badge,
  heading,
  hostFilters,
  hostLink,
  meter,
  pager,
  prose,
  table,
} from "../widgets.js";

export function load({ query: { match, state, offset } }) {
  return get("overview/hosts", { match, state, offset, limit: PAGE_SIZE });
}

export function view({ hosts, total }, { query }) {
  const booked =
    (key, format) =>
    ({ booked, bookable }) =>
      meter(booked[key], bookable[key], `${format(booked[key])} of ${format(bookable[key])}`);
  const columns = {
    Host: (host) => hostLink(host.name),
    State: (host) => badge(shownState(host)),
    VMs: (host) => host.vms,
    vCPUs: booked("cpus", number),
    Memory: booked("memory_mib", size),
    Disk: booked("disk_mib", size),
    "Free disk": (host) => (host.free_disk_mib === null ? "–" : size(host.free_disk_mib)),
    ...(hosts.some((host) => devices(host)) && { Devices: (host) => devices(host) || "–" }),
    Note: (host) => prose([host.reason, host.note].filter(Boolean).join("; ")),
  };
  return [
    heading("Hosts", hostFilters(query), pager(query, total)),
    h(
      "div.card",
      table(hosts, columns, { key: (host) => host.name, none: "There is no such host." }),
    ),
  ];
}

function devices({ booked, bookable, devices_set_aside }) {
  const kinds = Object.entries(bookable.devices).map(
    ([kind, count]) => `${booked.devices[kind] ?? 0} of ${count} ${kind}`,
  );
  return [...kinds, ...(devices_set_aside ? [`${devices_set_aside} set aside`] : [])].join(", ");
}

function shownState({ state, maintenance_until, problem }) {
  if (state !== "up") return state;
  if (maintenance_until) return "maintenance";
  return problem ? "unavailable" : state;
}
