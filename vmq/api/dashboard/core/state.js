// All that the dashboard knows. Whoever changes it has the whole page drawn again.

export const state = {
  route: null,
  page: null, // the module that shows the route
  data: null, // what its `load` last returned
  local: null, // what its `open` returned, which lasts until the person leaves the page
  about: null,
  overview: null,
  loadError: null,
  outage: null, // why what is shown may be out of date
  notice: null,
  dialog: null,
  signInError: null,
  isMenuOpen: false,
};

let draw;

export function drawWith(drawing) {
  draw = drawing;
}

export function redraw() {
  draw();
}

export function update(changes) {
  Object.assign(state, changes);
  draw();
}

/** The cluster's time, since the browser's may be wrong. */
export const now = () => new Date(state.about.time);
