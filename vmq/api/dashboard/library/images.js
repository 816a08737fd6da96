// The images from which VMs start.

import { notify } from "../core/actions.js";
import { path, post, queryString, remove, upload } from "../core/api.js";
import { date, size, sizeOfBytes } from "../core/format.js";
import { isAdmin, may, maySubmit } from "../core/rights.js";
import { link } from "../core/route.js";
import { sizeOptions } from "../request/sizes.js";
import { card, prose, quiet } from "../widgets/basics.js";
import { actionButton, button, linkButton } from "../widgets/buttons.js";
import { ask, askFirst } from "../widgets/dialog.js";
import { NAME, fieldRow, fileField, selectField, textField } from "../widgets/fields.js";
import { ACTIONS, table } from "../widgets/table.js";
import { owners } from "./owners.js";

const refOf = ({ project, name }) => `${project ?? ""}:${name}`;

export function imagesCard(images, projects) {
  const choices = owners(projects.filter((project) => may("publish_image", project)));
  const columns = {
    Image: (image) => [image.name, quiet(prose(image.not_cleaned?.join("; ")))],
    For: ({ shared, project }) =>
      shared ? ["everyone", project && quiet(`, from ${project}`)] : project,
    File: (image) => sizeOfBytes(image.size_bytes),
    Disk: (image) => size(image.disk_mib),
    Added: (image) => date(image.added_at),
    [ACTIONS]: buttons,
  };
  return card(
    "Images",
    choices.length > 0 && button("Add an image", () => askToAdd(choices)),
    table(images, columns, { key: refOf, none: "There is no such image." }),
  );
}

function buttons(image) {
  const { name, project, shared } = image;
  const isBuiltIn = name === "tick" && project === null;
  const mayChange = !isBuiltIn && may("publish_image", project);
  const share = () => post(path`images/${refOf(image)}/share`, { shared: !shared });
  const askToRemove = () =>
    askFirst(
      `Remove image ${name}?`,
      "No new VM can be made from it. Those that have it go on.",
      "Remove",
      () => remove(path`images/${refOf(image)}`),
    );
  return [
    mayChange &&
      project &&
      actionButton(shared ? "Stop sharing" : "Share", `share ${refOf(image)}`, share),
    mayChange && button("Remove", askToRemove, { class: "danger" }),
    maySubmit() && linkButton("New VM", link("new/vm", { image: name, project })),
  ];
}

function askToAdd(choices) {
  const hint =
    "Raw, qcow2, VMDK, VHDX or VDI, which may be compressed. A terminal needs cloud-init in it.";
  ask({
    title: "Add an image",
    values: { project: choices[0][0], memory_mib: 1024 },
    body: (form) => [
      textField(form, "name", "Name", { ...NAME, required: true }),
      fileField(form, "file", "File", { required: !form.values.url, hint }),
      isAdmin() &&
        !form.values.file?.length &&
        textField(form, "url", "Or its address", {
          type: "url",
          hint: "The cluster fetches it from there.",
        }),
      fieldRow(
        selectField(form, "project", "For", choices),
        selectField(form, "memory_mib", "Memory that it needs", sizeOptions(64 * 1024)),
      ),
    ],
    label: "Add",
    send: add,
  });
}

async function add({ name, project, memory_mib, url, file: [file] = [] }, form) {
  const query = queryString({ project, memory_mib });
  await post(path`images/${name}/check`, { project, size_bytes: file?.size ?? 0 });
  if (file) await upload("PUT", path`images/${name}` + query, file, form.uploading);
  else {
    const body = new Blob([JSON.stringify({ url })], { type: "application/json" });
    await upload("POST", path`images/${name}/fetch` + query, body, form.uploading);
  }
  notify(`image ${name} is added`);
}
