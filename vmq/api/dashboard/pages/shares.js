import { get } from "../api.js";
import { h } from "../dom.js";
import { number, percent } from "../format.js";
import { PAGE_SIZE, heading, meter, pager, searchBox, table } from "../widgets.js";

export const load = () => get("shares");

export function view(shares, { query }) {
  const key = (row) => `${row.project} ${row.user ?? ""}`;
  const match = (query.match ?? "").toLowerCase();
  const rows = shares
    .filter((row) => key(row).toLowerCase().includes(match))
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
  const offset = Number(query.offset ?? 0);
  const columns = {
    "Project and user": (row) =>
      row.user
        ? h("span.member", row.user, h("span.quiet", ` in ${row.project}`))
        : h("strong", row.project),
    Share: (row) => meter(row.share, 1, percent(row.share), "plain"),
    Used: (row) => meter(row.used, 1, percent(row.used), row.used > row.share + 0.005 && "over"),
    "vCPU hours": (row) => number(row.cpu_hours),
    "GiB hours": (row) => number(row.memory_gib_hours),
    "Priority factor": (row) => row.factor.toFixed(2),
  };
  return [
    heading("Shares", searchBox("Project or user", query), pager(query, rows.length)),
    h(
      "div.card",
      table(rows.slice(offset, offset + PAGE_SIZE), columns, {
        key,
        none: "There is no such project.",
      }),
    ),
    h(
      "p.quiet",
      "Whoever has used less than their share goes first; the factor is 0.50 when the two match. ",
      "Past use fades with time. A user's figures are parts of their project's.",
    ),
  ];
}
