// Sends the request for a job, so that however often it is repeated, it makes one.

import { notify, warn } from "../core/actions.js";
import { NoAnswer, Refusal, expected, post, queryString, upload } from "../core/api.js";
import { counted } from "../core/format.js";
import { go, link } from "../core/route.js";
import { tarOfFolder } from "../core/tar.js";
import { EACH_MEMBER, specOf } from "./spec.js";

const TRIES = 2;

export class Submission {
  #keys = new Map(); // by request
  #folders = new Map(); // by the files that were chosen

  async send(form) {
    const spec = specOf(form.values);
    if (spec.command && form.values.folder?.length)
      spec.command.folder = await this.#sendFolder(form);
    if (form.values.user === EACH_MEMBER)
      return showMemberJobs(await this.#post("member-jobs", spec));
    go(link(`jobs/${(await this.#post("jobs", spec)).id}`));
  }

  async #sendFolder({ values: { folder, project }, uploading }) {
    try {
      const send = () =>
        upload(
          "POST",
          `folders${queryString({ project })}`,
          tarOfFolder(folder, "work"),
          uploading,
        );
      if (!this.#folders.has(folder)) this.#folders.set(folder, await send());
      return this.#folders.get(folder);
    } catch (error) {
      throw new Refusal(`the folder was not sent: ${expected(error).message}`, { field: "folder" });
    }
  }

  async #post(target, spec) {
    const request = JSON.stringify(spec);
    if (!this.#keys.has(request))
      this.#keys.set(request, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    for (let tried = 0; tried < TRIES; tried += 1) {
      try {
        return await post(target, spec, { "Idempotency-Key": this.#keys.get(request) });
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
      }
    }
    throw new Refusal("no answer came. Try again: even if the first arrived, you get only one job");
  }
}

function showMemberJobs({ submitted, existing, refused }) {
  const had = existing.length ? `, and ${counted(existing.length, "member")} had one already` : "";
  const [made, reasons] = [
    `${counted(submitted.length, "job")} submitted${had}`,
    Object.entries(refused),
  ];
  if (!reasons.length) notify(made, { outlastsPage: true });
  else
    warn(`${made}. Refused for ${reasons.map(([name]) => name).join(", ")}: ${reasons[0][1]}`, {
      outlastsPage: true,
    });
  go(link("jobs"));
}
