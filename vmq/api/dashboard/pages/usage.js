// What has been used over time, and how that bears on whose turn is next.

import { get } from "../core/api.js";
import { addDays, addSeconds, startOfDay, startOfMonth } from "../core/dates.js";
import { h } from "../core/dom.js";
import { HOUR_S, clockTime, day, number, percent, sum } from "../core/format.js";
import { setFilter } from "../core/route.js";
import { now } from "../core/state.js";
import { visibleProjects } from "../projects/chooser.js";
import { card, empty, heading, meter, quiet } from "../widgets/basics.js";
import { chart, colour } from "../widgets/chart.js";
import { filter, named, searchBox } from "../widgets/filters.js";
import { pagedTable, table } from "../widgets/table.js";

const MAX_SERIES = 6;
const UNITS = [
  ["cpu_hours", "vCPU hours"],
  ["memory_gib_hours", "GiB hours"],
  ["device_hours", "Device hours"],
];
const monthName = (time) => time.toLocaleString(undefined, { month: "short" });
const startOfHour = () => new Date(now().setMinutes(0, 0, 0));

/** `edge(n)` is the start of the nth period from the present one. */
const RANGES = new Map([
  [
    "month",
    { label: "Last 30 days", count: 30, name: day, edge: (n) => addDays(startOfDay(now()), n) },
  ],
  [
    "week",
    { label: "Last 7 days", count: 7, name: day, edge: (n) => addDays(startOfDay(now()), n) },
  ],
  [
    "day",
    {
      label: "Last 24 hours",
      count: 24,
      name: clockTime,
      edge: (n) => addSeconds(startOfHour(), n * HOUR_S),
    },
  ],
  [
    "year",
    { label: "Last 12 months", count: 12, name: monthName, edge: (n) => startOfMonth(now(), n) },
  ],
]);

export const title = () => "Usage";
export const refreshMs = 60_000;

export async function load({ query }) {
  const { count, name, edge } = RANGES.get(query.range) ?? RANGES.get("month");
  const edges = Array.from({ length: count + 1 }, (_, index) => edge(index + 1 - count));
  const projects = await visibleProjects();
  const project = projects.length === 1 ? projects[0] : query.project;
  const [series, shares] = await Promise.all([
    get("overview/usage", { edge: edges.map((each) => each.toISOString()), project }),
    get("shares"),
  ]);
  return { projects, project, series, shares, periods: edges.slice(0, -1).map(name) };
}

export function view(data, { query }) {
  const ranges = [...RANGES].map(([key, { label }]) => [key, label]);
  const projects = [["", "All projects"], ...named(data.projects)];
  return [
    heading(
      "Usage",
      data.projects.length > 1 && filter("Project", query, "project", projects),
      filter("Period", query, "range", ranges),
      filter("Unit", query, "unit", UNITS),
    ),
    card("Over time", null, overTime(data, query)),
    sharesCard(data.shares, query),
  ];
}

function overTime({ project, periods, series: all }, query) {
  const [key, unit] = UNITS.find(([each]) => each === query.unit) ?? UNITS[0];
  const series = largest(all.map((each) => ({ name: each.name, values: each[key] })));
  if (!series.length) return empty("Nothing was used in this time.");
  const chosen = periods[query.period] ? Number(query.period) : null;
  const columns = {
    [project ? "User" : "Project"]: (each) => [
      h("span.dot", { class: colour(series.indexOf(each)) }),
      " ",
      each.name,
    ],
    [unit]: (each) => number(sum(each.values)),
    [periods[chosen]]: chosen !== null && ((each) => number(each.values[chosen])),
  };
  const onChoose = (period) => setFilter({ period });
  return [
    chart({ periods, series, unit, chosen, onChoose }),
    table(series, columns, { key: (each) => each.name }),
  ];
}

/** The rest are added up as one. */
function largest(all) {
  const series = all
    .filter(({ values }) => sum(values) > 0)
    .sort((a, b) => sum(b.values) - sum(a.values));
  if (series.length <= MAX_SERIES) return series;
  const rest = series.splice(MAX_SERIES - 1);
  const values = rest[0].values.map((_, index) => sum(rest.map((each) => each.values[index])));
  return [...series, { name: `${number(rest.length)} others`, values }];
}

function sharesCard(shares, query) {
  const key = (row) => `${row.project} ${row.user ?? ""}`;
  const match = (query.match ?? "").toLowerCase();
  const rows = shares
    .filter((row) => key(row).toLowerCase().includes(match))
    .sort((a, b) => (key(a) < key(b) ? -1 : 1));
  const columns = {
    "Project and user": (row) =>
      row.user
        ? h("span.indented", row.user, quiet(` in ${row.project}`))
        : h("strong", row.project),
    Share: (row) => meter(row.share, 1, percent(row.share), "plain"),
    Used: (row) => meter(row.used, 1, percent(row.used), row.used > row.share + 0.005 && "over"),
    "vCPU hours": (row) => number(row.cpu_hours),
    "GiB hours": (row) => number(row.memory_gib_hours),
    "Priority factor": (row) => row.factor.toFixed(2),
  };
  return card(
    "Fair shares",
    searchBox("Project or user", query),
    h(
      "p.hint.padded",
      "Whoever has used less than their share goes first; the factor is 0.50 when the two match. ",
      "Past use fades with time. A user's figures are parts of their project's.",
    ),
    pagedTable(rows, query, columns, { key, none: "There is no such project." }),
  );
}
