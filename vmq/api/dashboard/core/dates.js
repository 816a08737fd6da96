// Dates in the browser's time zone. A day is not always 24 hours, so days are counted, not added.

export function startOfDay(time) {
  const at = new Date(time);
  return new Date(at.getFullYear(), at.getMonth(), at.getDate());
}

export function addDays(time, days) {
  const at = new Date(time);
  at.setDate(at.getDate() + days);
  return at;
}

export const addSeconds = (time, spanS) => new Date(new Date(time).getTime() + spanS * 1000);

export function startOfMonth(time, months = 0) {
  const at = new Date(time);
  return new Date(at.getFullYear(), at.getMonth() + months);
}

export const isSameDay = (one, other) => +startOfDay(one) === +startOfDay(other);

/** For an input of the type `datetime-local`. */
export function inputValue(time) {
  const at = new Date(time);
  return addSeconds(at, -at.getTimezoneOffset() * 60)
    .toISOString()
    .slice(0, 16);
}

/** From such an input, for the API. A year of five digits gives null, like no value. */
export const isoTime = (value) => new Date(value || NaN).toJSON();
