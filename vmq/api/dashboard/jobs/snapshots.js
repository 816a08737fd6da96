// The tab with a VM's snapshots.

import { path, post, remove } from "../core/api.js";
import { size } from "../core/format.js";
import { mayOnJob } from "../core/rights.js";
import { badge, card, quiet, whenExactly } from "../widgets/basics.js";
import { button } from "../widgets/buttons.js";
import { ask, askFirst } from "../widgets/dialog.js";
import { NAME, textField } from "../widgets/fields.js";
import { ACTIONS, table } from "../widgets/table.js";
import { underWay } from "./notes.js";

export function snapshotsCard(data) {
  const { job, vm, snapshots = [] } = data;
  const mayChange = mayOnJob("snapshot", job);
  const options = { isOff: underWay(data).length > 0 };
  const columns = {
    Snapshot: (each) => each.name,
    State: (each) => [badge(each.state), !each.is_clean && quiet(" as after a power cut")],
    Taken: (each) => whenExactly(each.taken_at),
    By: (each) => each.user,
    Size: (each) => size(each.size_mib),
    [ACTIONS]:
      mayChange &&
      ((each) => [
        each.state === "ready" && button("Restore", () => askToRestore(vm, each), options),
        button("Remove", () => askToRemove(vm, each), { ...options, class: "danger" }),
      ]),
  };
  const none = "A snapshot keeps the VM's files as they are now, so that you can go back to them.";
  return card(
    "Snapshots",
    mayChange && button("Take a snapshot", () => askToTake(vm), { ...options, class: "primary" }),
    table(snapshots, columns, { key: (each) => each.name, none }),
  );
}

function askToTake(vm) {
  const hint =
    vm.state === "stopped" ? "" : "It holds only what is on the disk, so save your work first.";
  ask({
    title: `Take a snapshot of ${vm.name}`,
    body: (form) => textField(form, "name", "Name", { ...NAME, required: true, hint }),
    label: "Take it",
    send: ({ name }) => post(path`vms/${vm.id}/snapshots`, { name }),
  });
}

function askToRestore(vm, { name }) {
  const restart = vm.state === "stopped" ? "" : ", and its running programs stop";
  const consequence = `All that has changed in ${vm.name} since then is lost for good${restart}.`;
  askFirst(`Go back to ${name}?`, consequence, "Restore", () =>
    post(path`vms/${vm.id}/snapshots/${name}/restore`),
  );
}

function askToRemove(vm, { name }) {
  const consequence = `You can then no longer go back to it. ${vm.name} stays as it is.`;
  askFirst(`Remove ${name}?`, consequence, "Remove", () =>
    remove(path`vms/${vm.id}/snapshots/${name}`),
  );
}
