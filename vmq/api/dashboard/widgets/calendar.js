// A month. On a phone it is a list of the days that have entries.

import { addDays, isSameDay, startOfDay, startOfMonth } from "../core/dates.js";
import { h } from "../core/dom.js";
import { day, weekday } from "../core/format.js";
import { now } from "../core/state.js";

const MAX_IN_A_DAY = 6;

/** Each entry is `{ at, view }`. Weeks begin on Monday. */
export function calendar(month, entries) {
  const byDay = Map.groupBy(
    entries.toSorted((a, b) => a.at - b.at),
    ({ at }) => +startOfDay(at),
  );
  const days = [];
  for (
    let date = addDays(month, -((month.getDay() + 6) % 7));
    date < startOfMonth(month, 1) || days.length % 7;
    date = addDays(date, 1)
  ) {
    days.push(date);
  }
  const cell = (date) => {
    const isOutside = date.getMonth() !== month.getMonth();
    const own = (!isOutside && byDay.get(+date)) || [];
    const views = own.map(({ view }) => view);
    const rest = views.splice(MAX_IN_A_DAY);
    return h(
      "li",
      {
        key: +date,
        class: isOutside ? "outside" : !own.length && "free",
        "aria-current": isSameDay(date, now()) && "date",
      },
      h("span.date", { "aria-hidden": true }, date.getDate()),
      h("span.long-date", `${weekday(date)} ${day(date)}`),
      views,
      rest.length > 0 && h("details", h("summary", `${rest.length} more`), rest),
    );
  };
  const names = days
    .slice(0, 7)
    .map((date) => h("li.weekday", { "aria-hidden": true }, weekday(date)));
  return h("ol.calendar", names, days.map(cell));
}
