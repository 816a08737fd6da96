// Changes to what a job is: its size, and its disks as a whole.

import { notify } from "../core/actions.js";
import { get, path, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { may, mayOnJob } from "../core/rights.js";
import { sizeFields } from "../request/sizes.js";
import { actionButton, button } from "../widgets/buttons.js";
import { ask, askFirst, show } from "../widgets/dialog.js";
import { NAME, numberField, numberOf, textField } from "../widgets/fields.js";
import { hasEnded } from "./status.js";

const RESIZABLE = ["queued", "held", "scheduled", "stopped"];

export function changeButtons({ job, vm, has_disk }) {
  if (job.zone || job.tasks || job.array || hasEnded(job)) return null;
  const isVm = has_disk && !job.command.length;
  const maySave = has_disk && job.state === "stopped" && may("publish_image", job.project);
  return [
    mayOnJob("resize", job) && actionButton("Resize", `resize ${job.id}`, () => offerResizing(job)),
    isVm && mayOnJob("rebuild", job) && button("Rebuild", () => askToRebuild(job)),
    maySave && button("Save as image", () => askToSave(vm)),
  ];
}

async function offerResizing(job) {
  if (!RESIZABLE.includes(job.state)) {
    const advice = job.keep ? " Shut it down first; its files stay." : "";
    return show(
      `${job.name} cannot be resized now`,
      h("p", `Only a job that is waiting or stopped can be.${advice}`),
    );
  }
  const choices = await get(path`overview/choices/${job.project}`);
  const hint = "A disk can only grow. Leave this empty to keep it as it is.";
  ask({
    title: `Resize ${job.name}`,
    values: { cpus: job.cpus, memory_mib: job.memory_mib },
    body: (form) => [
      sizeFields(form, choices),
      numberField(form, "disk_mib", "Disk, in GiB", { hint }),
    ],
    label: "Resize",
    send: ({ cpus, memory_mib, disk_mib }) =>
      post(path`jobs/${job.id}/resize`, { cpus, memory_mib, disk_mib: numberOf(disk_mib, 1024) }),
  });
}

function askToRebuild(job) {
  const consequence =
    `It starts afresh from the image ${job.image}. ` +
    "All its files are deleted for good, unless a snapshot has them.";
  askFirst(`Rebuild ${job.name}?`, consequence, "Rebuild", () =>
    post(path`jobs/${job.id}/rebuild`),
  );
}

function askToSave(vm) {
  const hint = "Everyone in the project can then make VMs with the same files.";
  ask({
    title: `Save ${vm.name} as an image`,
    body: (form) => textField(form, "name", "Name", { ...NAME, required: true, hint }),
    label: "Save",
    send: async ({ name }) => {
      await post(path`vms/${vm.id}/save-image`, { name });
      notify(`image ${name} is being saved`);
    },
  });
}
