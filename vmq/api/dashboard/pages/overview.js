import { get } from "../api.js";
import { h } from "../dom.js";
import { number, percent, size } from "../format.js";
import { lanes, legend } from "../lanes.js";
import { link } from "../route.js";
import { card, empty, eventList, meter } from "../widgets.js";
import { briefQueue } from "./queue.js";

const SHOWN = 6;

export async function load() {
  const [timeline, queue, events] = await Promise.all([
    get("timeline", { limit: SHOWN }),
    get("queue", { limit: SHOWN }),
    get("events", { limit: SHOWN }),
  ]);
  return { timeline, queue, events };
}

export function view({ timeline, queue, events }, context) {
  const more = (section, count) =>
    h("a", { href: link(section) }, count > SHOWN && `All ${number(count)}`);
  return [
    h("div.tiles", tiles(context.overview)),
    card(
      "Timeline",
      [legend(), more("timeline", timeline.total)],
      timeline.total
        ? lanes(timeline)
        : empty("There are no hosts yet. Add one with vmq host add."),
    ),
    h(
      "div.columns",
      card("Queue", more("queue", context.overview.waiting), briefQueue(queue, context)),
      card("Latest events", null, eventList(events, context.now)),
    ),
  ];
}

function tiles({ hosts, jobs, waiting, booked, bookable }) {
  const others = (counts, ...except) =>
    Object.entries(counts)
      .filter(([state]) => !except.includes(state))
      .map(([state, count]) => `${number(count)} ${state}`)
      .join(", ");
  const load = (title, key, format) => {
    const figures = `${format(booked[key])} of ${format(bookable[key])}`;
    const fraction = bookable[key] ? booked[key] / bookable[key] : 0;
    return tile(
      "hosts",
      title,
      [percent(fraction), h("small", figures)],
      meter(booked[key], bookable[key]),
    );
  };
  return [
    tile(
      "hosts",
      "Hosts up",
      number(hosts.up ?? 0),
      h("span", { class: hosts.down && "trouble" }, others(hosts, "up")),
    ),
    tile(
      "jobs",
      "Jobs running",
      number(jobs.running ?? 0),
      others(jobs, "running", "queued", "scheduled"),
    ),
    tile(
      "queue",
      "Jobs waiting",
      number(waiting),
      jobs.scheduled ? `${number(jobs.scheduled)} with a reservation` : "",
    ),
    load("vCPUs booked", "cpus", number),
    load("Memory booked", "memory_mib", size),
  ];
}

function tile(section, title, figure, detail) {
  return h(
    "a.card.tile",
    { href: link(section) },
    h("span", title),
    h("strong", figure),
    h("div.quiet", detail),
  );
}
