import { maySubmit } from "../core/rights.js";
import { link } from "../core/route.js";
import { linkButton } from "../widgets/buttons.js";

export function waysToStart() {
  return (
    maySubmit() && [
      linkButton("New VM", link("new/vm"), { class: "primary" }),
      linkButton("Run a command", link("new/command")),
    ]
  );
}
