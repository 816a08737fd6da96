// Standing reservations: room that a project has booked, such as for its lessons.

import { get, path, post, remove } from "../core/api.js";
import { addSeconds, inputValue, startOfMonth } from "../core/dates.js";
import { h } from "../core/dom.js";
import { clockTime, counted, longSpan, moment, month, number, shape } from "../core/format.js";
import { may, me } from "../core/rights.js";
import { link, linkHere } from "../core/route.js";
import { now } from "../core/state.js";
import { offerBooking } from "../projects/booking.js";
import { chosenProject, projectFilter, visibleProjects } from "../projects/chooser.js";
import { badge, card, empty, heading, quiet } from "../widgets/basics.js";
import { actionButton, button, linkButton } from "../widgets/buttons.js";
import { calendar } from "../widgets/calendar.js";
import { askFirst } from "../widgets/dialog.js";
import { ACTIONS, table } from "../widgets/table.js";

const refOf = ({ project, name }) => `${project}:${name}`;

export const title = () => "Reservations";
export const refreshMs = 5000;

export async function load() {
  const [projects, reservations] = await Promise.all([visibleProjects(), get("reservations")]);
  return { projects, reservations };
}

export function view({ projects, reservations: all }, { query }) {
  const project = chosenProject(projects, { project: query.project ?? all[0]?.project });
  const reservations = all.filter((each) => each.project === project);
  const bookButton =
    project &&
    may("reserve", project) &&
    actionButton("Reserve room", "reserve", () => offerBooking(project), { class: "primary" });
  const none =
    "There are none. A reservation books room for a project, once or every week. " +
    "Its VMs start by themselves when it begins, and are suspended when it ends.";
  return [
    heading("Reservations", projectFilter(projects, project), bookButton),
    reservations.length
      ? [h("div.card", list(reservations)), monthCard(reservations, query)]
      : h("div.card", empty(none)),
  ];
}

function list(reservations) {
  const columns = {
    Reservation: (each) => [each.name, " ", each.is_open && badge("open")],
    Next: ({ starts }) =>
      starts.length > 0 && [
        moment(starts[0]),
        starts.length > 1 && quiet(`, then ${number(starts.length - 1)} more`),
      ],
    Length: (each) => [
      longSpan(each.time_s),
      each.every_s && quiet(`, every ${longSpan(each.every_s)}`),
    ],
    Seats: (each) => [
      shape(each),
      each.usable_seats < each.count &&
        h("div.error", `only ${number(each.usable_seats)} on working hosts`),
    ],
    VMs: (each) => number(each.jobs),
    [ACTIONS]: buttons,
  };
  return table(reservations, columns, { key: refOf });
}

function buttons(reservation) {
  const { name, project, starts } = reservation;
  const consequence = `Its room is given up on ${counted(starts.length, "date")}.`;
  const askToRemove = () =>
    askFirst(`Remove ${name}?`, consequence, "Remove", () =>
      remove(path`reservations/${refOf(reservation)}`),
    );
  return [
    may("reserve", project) && button("Remove", askToRemove, { class: "danger" }),
    may("submit", project, me()) &&
      linkButton("New VM in it", link("new/vm", { project, reservation: name })),
  ];
}

function monthCard(reservations, query) {
  const next = Math.min(
    ...reservations.flatMap(({ starts }) => starts.slice(0, 1).map(Date.parse)),
  );
  const shown = startOfMonth(
    Date.parse(`${query.month}-01T12:00`) || (isFinite(next) ? next : now()),
  );
  const to = (months) => linkHere({ month: inputValue(startOfMonth(shown, months)).slice(0, 7) });
  const entries = reservations.flatMap((each) => [
    ...each.starts.map((start) => ({ at: new Date(start), view: occurrence(each, start) })),
    ...each.skipped.map((start) => ({
      at: new Date(start),
      view: h("span.entry.skipped", `${clockTime(start)} ${each.name}, skipped`),
    })),
  ]);
  const isShown = ({ at }) => +startOfMonth(at) === +shown;
  const controls = [
    linkButton("Previous", to(-1)),
    h("strong", month(shown)),
    linkButton("Next", to(1)),
  ];
  const hint =
    may("reserve", reservations[0].project) && h("p.hint.padded", "Choose a date to skip it.");
  return card("Calendar", controls, hint, calendar(shown, entries.filter(isShown)));
}

function occurrence(reservation, start) {
  const { name, project, time_s } = reservation;
  const label = [
    h("span", `${clockTime(start)}–${clockTime(addSeconds(start, time_s))} `),
    h("strong", name),
  ];
  const skip = () => post(path`reservations/${refOf(reservation)}/skip`, { when: start });
  const askToSkip = () =>
    askFirst(
      `Skip ${name} on ${moment(start)}?`,
      "Its room is given up for that date alone.",
      "Skip it",
      skip,
    );
  return may("reserve", project)
    ? button(label, askToSkip, { class: "entry", title: "Skip this date" })
    : h("span.entry", label);
}
