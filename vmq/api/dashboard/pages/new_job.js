// Asks for a VM, or has a command run. It shows when that would start before anything is sent.

import { get, path } from "../core/api.js";
import { h } from "../core/dom.js";

import { refreshIn } from "../core/refresh.js";
import { may, me } from "../core/rights.js";
import { link } from "../core/route.js";

import { visibleProjects } from "../projects/chooser.js";
import { commandLine } from "../request/command_line.js";
import { mainFields, moreFields } from "../request/fields.js";
import { Forecast } from "../request/forecast.js";
import { EACH_MEMBER, specOf, withinChoices } from "../request/spec.js";
import { Submission } from "../request/submission.js";
import { empty, heading } from "../widgets/basics.js";
import { copyable, linkButton } from "../widgets/buttons.js";
import { selectField } from "../widgets/fields.js";
import { named } from "../widgets/filters.js";
import { Form, formError, submitButton, submitting } from "../widgets/form.js";

const TYPING_PAUSE_MS = 400;

const NO_PROJECT =
  "You are in no project in which you may start jobs. Ask your teacher or an admin.";

export const title = (data) => (data?.isCommand ? "Run a command" : "New VM");
export const refreshMs = 20_000;

export function open({ item, query: { project, image, reservation } }) {
  const onChange = (name) => {
    if (name === "image") form.values.memory_mib = null; // the new image's advice applies
    Object.assign(form.values, withinChoices(form.values, local.choices));
    refreshIn(TYPING_PAUSE_MS);
  };
  const form = new Form(
    { isCommand: item === "command", keep: true, project, image, reservation },
    onChange,
  );
  const local = { form, choices: null, forecast: new Forecast(form), submission: new Submission() };
  return local;
}

export async function load(_, local) {
  const { values } = local.form;
  const { isCommand } = values;
  const projects = (await visibleProjects()).filter((project) => may("submit", project, me()));
  if (!projects.length) return { isCommand, projects };
  if (!projects.includes(values.project)) [values.project] = projects;
  const choices = await get(path`overview/choices/${values.project}`);
  if (choices.project === values.project) {
    local.choices = choices;
    Object.assign(values, withinChoices(values, choices));
  }
  if (values.image) local.forecast.update();
  return { isCommand, projects };
}

export function view(data, _, { form, choices, forecast, submission }) {
  const { projects, isCommand } = data;
  if (!projects.length) return [heading(title(data)), h("div.card", empty(NO_PROJECT))];
  if (!form.values.image) return [heading(title(data)), h("div.card", noImage(form, projects))];
  const { folder, user } = form.values;
  const extras = {
    folder: folder?.[0]?.webkitRelativePath.split("/")[0],
    isForEachMember: user === EACH_MEMBER,
  };
  return [
    heading(title(data)),
    h(
      "form.columns",
      { onsubmit: submitting(() => form.send(() => submission.send(form))) },
      h("div.card.stack.padded", mainFields(form, choices, projects), moreFields(form, choices)),
      h(
        "div.card.stack.padded.beside",
        forecast.view(),
        formError(form),
        submitButton(form, isCommand ? "Run it" : "Start it"),
        h("p.hint", "The same from a command line:"),
        copyable("Command line", commandLine(specOf(form.values), extras)),
      ),
    ),
  ];
}

function noImage(form, projects) {
  const { project } = form.values;
  const mayAdd = may("publish_image", project);
  const advice = mayAdd ? "" : " Ask its manager to add one.";
  return empty(
    `Project ${project} has no image that can run commands.${advice}`,
    projects.length > 1 && selectField(form, "project", "Project", named(projects)),
    mayAdd && linkButton("Add an image", link("library"), { class: "primary" }),
  );
}
