// The API words its sentences for the command line, and in UTC. Here there are buttons and fields.

import { capitalized, moment } from "./format.js";

const UTC_TIME = /\d{4}-\d\d-\d\dT[\d:]{8}Z/g;
const REWORDINGS = [
  [/; see `vmq (?!doctor)[^`]*`/g, ""],
  [/until `vmq resume[^`]*`/g, "until someone resumes it"],
  [/until `vmq start[^`]*`/g, "until someone starts it"],
  [/until `vmq release[^`]*`/g, "until someone releases it"],
  [/until `vmq host undrain[^`]*`/g, "until an admin ends that"],
  [
    /`vmq (retry|start|resume|release|unpause|destroy)( [\w.~:-]+)?`/g,
    (_, verb) => `“${capitalized(verb)}”`,
  ],
  [/raise --(disk|memory)/g, "give it more $1"],
  [/, or (--now\b|`vmq wake`|a longer --boot-timeout)/g, ""],
  [/(no|shorter) --time\b/g, "$1 time limit"],
];

export function plain(text) {
  const local = (text ?? "").replace(UTC_TIME, moment);
  return REWORDINGS.reduce((result, [old, wanted]) => result.replace(old, wanted), local);
}

export const sentence = (text) => capitalized(plain(text)).replace(/(?<=[^.?!…])$/, ".");
