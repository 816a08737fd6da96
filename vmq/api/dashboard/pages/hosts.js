// The hosts, and how full each is.

import { get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { number, size } from "../core/format.js";
import { isAdmin } from "../core/rights.js";
import { badge, empty, heading, hostLink, prose, usedOf } from "../widgets/basics.js";
import { button, copyable } from "../widgets/buttons.js";
import { ask, show } from "../widgets/dialog.js";
import { NAME, textField } from "../widgets/fields.js";
import { hostFilters } from "../widgets/filters.js";
import { PAGE_SIZE, loadPage, pager, table } from "../widgets/table.js";

export const title = () => "Hosts";

export function load({ query }) {
  const { match, state } = query;
  return loadPage(query, (offset) =>
    get("overview/hosts", { match, state, offset, limit: PAGE_SIZE }),
  );
}

export function view({ hosts, offset, total }, { query }) {
  const columns = {
    Host: (host) => hostLink(host.name),
    State: hostBadge,
    VMs: (host) => host.vms,
    vCPUs: (host) => booked(host, "cpus", number),
    Memory: (host) => booked(host, "memory_mib", size),
    Disk: (host) => booked(host, "disk_mib", size),
    "Free disk": (host) => host.free_disk_mib !== null && size(host.free_disk_mib),
    Devices: hosts.some(devices) && devices,
    Note: (host) => prose([host.reason, host.note].filter(Boolean).join("; ")),
  };
  const none = query.match || query.state ? "There is no such host." : noHosts();
  return [
    heading("Hosts", hostFilters(query), isAdmin() && total > 0 && button("Add a host", askToAdd)),
    h("div.card", table(hosts, columns, { key: (host) => host.name, none }), pager(offset, total)),
  ];
}

export const booked = (host, key, format) => usedOf(host.booked[key], host.bookable[key], format);

export function hostBadge({ state, maintenance_until, problem }) {
  if (state !== "up") return badge(state);
  return badge(maintenance_until ? "maintenance" : problem ? "unavailable" : state);
}

export function noHosts() {
  return isAdmin()
    ? empty(
        "This cluster has no hosts yet. A host is a machine on which VMs run.",
        button("Add a host", askToAdd, { class: "primary" }),
      )
    : empty("This cluster has no hosts yet, so nothing can run. An admin has to add one.");
}

function devices({ booked, bookable, devices_set_aside }) {
  const kinds = Object.entries(bookable.devices).map(
    ([kind, count]) => `${booked.devices[kind] ?? 0} of ${count} ${kind}`,
  );
  return [...kinds, ...(devices_set_aside ? [`${devices_set_aside} set aside`] : [])].join(", ");
}

function askToAdd() {
  ask({
    title: "Add a host",
    body: (form) => textField(form, "name", "Name", { ...NAME, required: true }),
    label: "Add",
    send: async ({ name }) => showCredentials(await post("hosts", { name })),
  });
}

function showCredentials(credentials) {
  const api_url = new URL(".", document.baseURI).href.replace(/\/$/, "");
  const lines = Object.entries({ ...credentials, api_url }).map(
    ([name, value]) => `${name} = ${JSON.stringify(value)}`,
  );
  show(
    `Host ${credentials.name} is added`,
    h(
      "p",
      "Put these lines in its /etc/vmq/worker.toml, and start its worker. They are shown only once.",
    ),
    copyable("Settings", lines.join("\n")),
  );
}
