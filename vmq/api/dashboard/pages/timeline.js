// Hosts against time, and the same as a list.

import { get } from "../core/api.js";
import { DAY_S, HOUR_S, longSpan, moment, number } from "../core/format.js";
import { card, heading, hostLink, jobLink, prose, quiet } from "../widgets/basics.js";
import { barName, barStatus, endOf, isOwn } from "../widgets/bars.js";
import { filter, hostFilters } from "../widgets/filters.js";
import { lanes, legend } from "../widgets/lanes.js";
import { PAGE_SIZE, loadPage, pager, table } from "../widgets/table.js";

const SPANS_S = [HOUR_S, 6 * HOUR_S, DAY_S, 7 * DAY_S, 30 * DAY_S];
const SPANS = SPANS_S.map((spanS) => [String(spanS), `Next ${longSpan(spanS)}`]);
const DEFAULT = { span_s: SPANS[1][0] };
const MAX_LISTED = 100;
const MAX_HOSTS_NAMED = 3;

export const title = () => "Timeline";

export function load({ query }) {
  const { match, state, span_s } = { ...DEFAULT, ...query };
  return loadPage(query, (offset) =>
    get("timeline", { match, state, span_s, offset, limit: PAGE_SIZE }),
  );
}

export function view(timeline, { query }) {
  return [
    heading(
      "Timeline",
      hostFilters(query),
      filter("Span", { ...DEFAULT, ...query }, "span_s", SPANS),
    ),
    card(
      "Hosts against time",
      legend(timeline),
      lanes(timeline),
      pager(timeline.offset, timeline.total),
    ),
    listCard("Booked on these hosts", timeline, (bar) => bar.kind !== "running"),
    listCard("On these hosts now", timeline, (bar) => bar.kind === "running"),
  ];
}

function listCard(name, timeline, isWanted) {
  const rows = acrossHosts(timeline).filter(isWanted);
  const columns = {
    What: (bar) => (isOwn(bar) ? jobLink(bar.job, bar.name) : prose(barName(bar))),
    Kind: barStatus,
    From: (bar) => moment(bar.start),
    Until: endOf,
    Hosts: ({ hosts }) => [
      hosts.slice(0, MAX_HOSTS_NAMED).map((host, index) => [index > 0 && ", ", hostLink(host)]),
      hosts.length > MAX_HOSTS_NAMED && ` +${hosts.length - MAX_HOSTS_NAMED}`,
    ],
  };
  const note =
    rows.length > MAX_LISTED &&
    quiet(`The first ${MAX_LISTED} of ${number(rows.length)}; filter the hosts for the rest`);
  return card(
    name,
    note,
    table(rows.slice(0, MAX_LISTED), columns, { key: (bar) => bar.key, none: "Nothing." }),
  );
}

/** One row for the bars that are the same thing on several hosts, in the order of their starts. */
function acrossHosts({ lanes }) {
  const rows = new Map();
  for (const { host, bars } of lanes) {
    for (const bar of bars) {
      const key = [bar.kind, bar.job, bar.project, bar.name, bar.start, bar.end].join();
      if (!rows.has(key)) rows.set(key, { ...bar, key, hosts: [] });
      rows.get(key).hosts.push(host);
    }
  }
  return [...rows.values()].sort((one, other) => new Date(one.start) - new Date(other.start));
}
