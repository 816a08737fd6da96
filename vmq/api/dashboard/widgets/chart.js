// Stacked columns. Each is a button, so its figures can be had by touch and by keyboard.

import { h } from "../core/dom.js";
import { number, sum } from "../core/format.js";

const LABEL_PX = 85;

/** `series` are `{ name, values }`, with a value for each of the `periods`' names. */
export function chart({ periods, series, unit, chosen, onChoose }) {
  const totals = periods.map((_, index) => sum(series.map(({ values }) => values[index])));
  const top = roundUp(Math.max(...totals));
  const every = Math.ceil((periods.length * LABEL_PX) / Math.min(innerWidth, 1000));
  const column = (period, index) =>
    h(
      "button.column",
      {
        type: "button",
        title: `${period}: ${number(totals[index])} ${unit}`,
        "aria-pressed": String(index === chosen),
        onclick: () => onChoose(index === chosen ? null : index),
      },
      series.map(({ values }, place) =>
        h("span.part", { class: colour(place), style: `height: ${(values[index] / top) * 100}%` }),
      ),
      index % every === Math.floor(every / 2) && h("span.period", { "aria-hidden": true }, period),
    );
  const marks = [top, top / 2, 0].map((value) => h("span", value.toLocaleString()));
  return h(
    "div.chart",
    h("div.scale", { "aria-hidden": true }, marks),
    h("div.plot", periods.map(column)),
  );
}

export const colour = (place) => `series-${place}`;

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return [1, 2, 3, 4, 6, 8, 10].find((factor) => factor * power >= value) * power;
}
