// The tabs through which a person uses a VM: its terminal, its serial console and its screen.

import { path, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { mayOnJob } from "../core/rights.js";
import { linkHere } from "../core/route.js";
import { sentence } from "../core/wording.js";
import { screen } from "../guest/screen.js";
import { serialConsole, shell } from "../guest/terminal.js";

import { card } from "../widgets/basics.js";
import { actionButton, linkButton } from "../widgets/buttons.js";
import { hasEnded, isDown } from "./status.js";

const VIEWS = new Map(Object.entries({ terminal: shell, screen, console: serialConsole }));

export function accessTabs({ job, vm, has_shell, has_display }) {
  const mayConnect = vm && !job.zone && !hasEnded(job) && mayOnJob("control", job);
  return {
    terminal: mayConnect && has_shell && mayOnJob("session", job) && "Terminal",
    screen: mayConnect && has_display && "Screen",
    console: mayConnect && "Console",
  };
}

/** The way in for someone who has just got a VM. */
export function useCard(data) {
  const { job } = data;
  const { terminal, screen } = accessTabs(data);
  const isUsable = job.state === "running" || job.wakes_on_use;
  if (job.command.length || !isUsable || !(terminal || screen)) return null;
  const to = (tab) => linkHere({ tab });
  return card("Use it", [
    screen && linkButton("Open the screen", to("screen")),
    terminal && linkButton("Open a terminal", to("terminal"), { class: "primary" }),
  ]);
}

/** Going to one of these tabs is a use of the VM. Leaving it open does not wake it again. */
export async function wakeOnArrival({ job, vm }, tab, local) {
  const hasArrived = local.lastTab !== tab;
  local.lastTab = tab;
  if (hasArrived && VIEWS.has(tab) && job.suspend_idle_s && mayOnJob("control", job))
    await wake(vm);
}

const wake = (vm) => post(path`vms/${vm.id}/wake`);

/** A view that has been opened stays connected while the person looks at another tab. */
export function accessViews({ job, vm }, tab, opened) {
  if (VIEWS.has(tab)) opened.add(tab);
  const props = { vm: vm?.id, obstacle: vm && obstacleOf(job, vm) };
  const isAsleep = VIEWS.has(tab) && job.wakes_on_use && !job.in_queue;
  const view = (name) =>
    h("div", { key: `${name} ${vm.id}`, hidden: name !== tab }, VIEWS.get(name)(props));
  return [
    isAsleep &&
      h(
        "div.controls",
        actionButton("Wake it", `wake ${vm.id}`, () => wake(vm), { class: "primary" }),
      ),
    vm ? [...opened].map(view) : [],
  ];
}

function obstacleOf(job, vm) {
  if (vm.state === "running") return null;
  if (job.wakes_on_use && !job.in_queue) return "It was suspended because nobody was using it.";
  const comesByItself = job.in_queue || vm.state.endsWith("ing");
  const advice = isDown(job) || !comesByItself ? "" : "; this connects by itself once it runs";
  return sentence(`the VM is ${vm.state}${advice}`);
}
