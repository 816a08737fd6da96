// The rows of a table that a person has ticked.

import { h } from "../core/dom.js";
import { redraw } from "../core/state.js";

export class Selection {
  #ids = new Set();

  /** Only rows that are on show count, so that nothing is done to one that a filter hides. */
  among(rows) {
    return rows.filter((row) => this.#ids.has(row.id));
  }

  clear() {
    this.#ids.clear();
    redraw();
  }

  box(row) {
    return this.#box(`Select ${row.name}`, [row]);
  }

  boxForAll(rows) {
    return h("label.toggle", this.#box("Select all", rows), h("span", "Select all"));
  }

  #box(label, rows) {
    const onchange = (event) => {
      for (const { id } of rows) this.#ids[event.target.checked ? "add" : "delete"](id);
      redraw();
    };
    const checked = this.among(rows).length === rows.length;
    return h("input", { type: "checkbox", "aria-label": label, checked, onchange });
  }
}
