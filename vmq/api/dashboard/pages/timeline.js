import { get } from "../api.js";
import { span } from "../format.js";
import { lanes, legend } from "../lanes.js";
import { updateQuery } from "../route.js";
import { PAGE_SIZE, card, choice, heading, hostFilters, pager } from "../widgets.js";

const SPANS = [1, 6, 24, 7 * 24, 30 * 24].map((hours) => [
  String(hours * 3600),
  `Next ${span(hours * 3600)}`,
]);
const DEFAULT_SPAN = SPANS[1][0];

export function load({ query: { match, state, offset, span_s = DEFAULT_SPAN } }) {
  return get("timeline", { match, state, offset, span_s, limit: PAGE_SIZE });
}

export function view(timeline, { query }) {
  const onChoose = (span_s) => updateQuery({ span_s });
  const horizon = choice("Span", query.span_s ?? DEFAULT_SPAN, SPANS, onChoose);
  return [
    heading("Timeline", hostFilters(query), horizon, pager(query, timeline.total)),
    card("Hosts against time", legend(), lanes(timeline)),
  ];
}
