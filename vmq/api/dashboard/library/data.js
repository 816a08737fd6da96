// Datasets, and what the cluster keeps to make jobs quicker: caches and templates.

import { notify } from "../core/actions.js";
import { path, post, queryString, remove, upload } from "../core/api.js";
import { date, number, shape, sizeOfBytes } from "../core/format.js";
import { may, me } from "../core/rights.js";
import { tarOfFolder } from "../core/tar.js";
import { card, hostLink, quiet, when } from "../widgets/basics.js";
import { button } from "../widgets/buttons.js";
import { ask, askFirst } from "../widgets/dialog.js";
import { NAME, fileField, selectField, textField } from "../widgets/fields.js";
import { ACTIONS, table } from "../widgets/table.js";
import { owners } from "./owners.js";

const refOf = (name, { project, owner }) =>
  project ? `${project}:${owner ?? ""}~${name}` : `:${name}`;
const forWhom = (project, owner) =>
  owner ? [owner, quiet(` in ${project}`)] : (project ?? "everyone");

function removeButton(what, consequence, target) {
  const askToRemove = () =>
    askFirst(`Remove ${what}?`, consequence, "Remove", () => remove(target));
  return button("Remove", askToRemove, { class: "danger" });
}

export function datasetsCard(datasets, projects) {
  const choices = owners(projects.filter((project) => may("change_data", project, me())));
  const key = (dataset) => refOf(dataset.name, dataset);
  const columns = {
    Dataset: (each) => each.name,
    For: (each) => forWhom(each.project, each.owner),
    Size: (each) => sizeOfBytes(each.size_bytes),
    Files: (each) => number(each.files),
    Added: (each) => [date(each.added_at), quiet(` by ${each.user}`)],
    [ACTIONS]: (each) =>
      may("change_data", each.project, each.owner) &&
      removeButton(
        `dataset ${each.name}`,
        "No new job can use it. Those that have it go on.",
        path`datasets/${key(each)}`,
      ),
  };
  const none =
    "A dataset is a folder that is sent once, and that any number of commands can then read.";
  return card(
    "Datasets",
    choices.length > 0 && button("Add a dataset", () => askToAdd(choices)),
    table(datasets, columns, { key, none }),
  );
}

function askToAdd(choices) {
  ask({
    title: "Add a dataset",
    values: { project: choices[0][0] },
    body: (form) => [
      textField(form, "name", "Name", { ...NAME, required: true }),
      fileField(form, "folder", "Folder", { webkitdirectory: true, required: true }),
      selectField(form, "project", "For", choices),
    ],
    label: "Add",
    send: async ({ name, project, folder }, form) => {
      const [archive, options] = [tarOfFolder(folder, "."), { project, shared: !project }];
      await post(path`datasets/${name}/check`, { ...options, size_bytes: archive.size });
      await upload("PUT", path`datasets/${name}` + queryString(options), archive, form.uploading);
      notify(`dataset ${name} is added`);
    },
  });
}

export function cachesCard(caches) {
  const key = (cache) => refOf(cache.key, cache);
  const columns = {
    Cache: (each) => each.key,
    For: (each) => forWhom(each.project, each.owner),
    Size: (each) => sizeOfBytes(each.size_bytes),
    Saved: (each) => when(each.saved_at),
    Expires: (each) => when(each.expires_at),
    [ACTIONS]: (each) =>
      may("change_data", each.project, each.owner) &&
      removeButton(
        `cache ${each.key}`,
        "The next job that names it begins without it.",
        path`caches/${key(each)}`,
      ),
  };
  return caches.length > 0 && card("Caches", null, table(caches, columns, { key }));
}

export function templatesCard(templates) {
  const consequence = "Its clones go on, and the next warm start that needs it builds it again.";
  const columns = {
    "Of image": (each) => each.image,
    For: (each) => forWhom(each.project, each.user),
    VM: shape,
    Host: (each) => hostLink(each.host),
    Size: (each) => (each.size_bytes === null ? "being built" : sizeOfBytes(each.size_bytes)),
    Used: (each) => when(each.used_at),
    [ACTIONS]: (each) =>
      each.built_at &&
      may("remove_template", each.project, each.user) &&
      removeButton(`this template of ${each.image}`, consequence, path`templates/${each.id}`),
  };
  const none =
    "A job with a warm start leaves a VM here that has booted, and later ones start from that.";
  return card(
    "Templates",
    null,
    table(templates, columns, { key: (each) => `${each.id} ${each.host}`, none }),
  );
}
