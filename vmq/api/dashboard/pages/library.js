// What is stored for jobs to use.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { cachesCard, datasetsCard, templatesCard } from "../library/data.js";
import { imagesCard } from "../library/images.js";
import { visibleProjects } from "../projects/chooser.js";
import { heading } from "../widgets/basics.js";
import { searchBox } from "../widgets/filters.js";

const KINDS = ["images", "datasets", "caches", "templates"];
const MAX_ROWS = 200;

export const title = () => "Images and data";
export const refreshMs = 5000;

export async function load() {
  const [projects, ...lists] = await Promise.all([
    visibleProjects(),
    ...KINDS.map((kind) => get(kind)),
  ]);
  return { projects, lists };
}

export function view({ projects, lists }, { query }) {
  const match = (query.match ?? "").toLowerCase();
  const matches = ({ name, key, image, project }) =>
    `${name ?? key ?? image} ${project ?? ""}`.toLowerCase().includes(match);
  const found = lists.map((rows) => rows.filter(matches));
  const [images, datasets, caches, templates] = found.map((rows) => rows.slice(0, MAX_ROWS));
  return [
    heading(title(), searchBox("Name or project", query)),
    found.some((rows) => rows.length > MAX_ROWS) &&
      h("p.quiet", `Each list shows ${MAX_ROWS} at most; search for the rest.`),
    imagesCard(images, projects),
    datasetsCard(datasets, projects),
    cachesCard(caches),
    templatesCard(templates),
  ];
}
