// From the values in the form to the request for a job.

import { isoTime } from "../core/dates.js";
import { HOUR_S } from "../core/format.js";
import { linesOf, numberOf } from "../widgets/fields.js";

export const EACH_MEMBER = "*";
const USUAL_TIME_S = 4 * HOUR_S;

export function usableImages(choices, isCommand) {
  return choices.images.filter((image) => image.runs_commands || !isCommand);
}

/** Fill in what is missing, and change what this project does not offer. */
export function withinChoices(values, choices) {
  const images = usableImages(choices, values.isCommand);
  const image =
    images.find(({ name }) => name === values.image) ??
    images.find((each) => each.runs_commands) ??
    images[0];
  const among = (value, offered) => (offered.includes(value) ? value : null);
  const reservation = choices.reservations.find(({ name }) => name === values.reservation);
  const limits = limitsOf(choices, reservation);
  const atMost = (value, limit) => (limit ? Math.min(value, limit) : value);
  const isPrivate = Boolean(values.isPrivate && choices.has_private_quota);
  return {
    image: image?.name,
    cpus: atMost(values.cpus ?? 1, limits.max_cpus),
    memory_mib: atMost(values.memory_mib ?? image?.memory_mib, limits.max_memory_mib),
    time_s: atMost(values.time_s ?? USUAL_TIME_S, !isPrivate && choices.max_time_s),
    networks:
      values.networks === ""
        ? ""
        : (among(values.networks, choices.networks) ?? among("default", choices.networks) ?? ""),
    datasets: among(values.datasets, choices.datasets),
    devices: among(
      values.devices,
      deviceOptions(choices).map(([value]) => value),
    ),
    user: among(values.user, choices.members.length ? [EACH_MEMBER, ...choices.members] : []),
    at: choices.rights.includes("at") ? values.at : "",
    reservation: reservation?.name ?? null,
    warm: image?.runs_commands ? values.warm : null,
    isPrivate,
  };
}

/** A VM in a standing reservation can be no larger than one of its seats. */
export function limitsOf({ max_cpus, max_memory_mib }, reservation) {
  if (!reservation) return { max_cpus, max_memory_mib };
  return {
    max_cpus: Math.min(max_cpus ?? Infinity, reservation.cpus),
    max_memory_mib: Math.min(max_memory_mib ?? Infinity, reservation.memory_mib),
  };
}

export function deviceOptions({ devices }) {
  return Object.entries(devices).flatMap(([kind, most]) =>
    Array.from({ length: most }, (_, index) => [`${kind}=${index + 1}`, `${index + 1} ${kind}`]),
  );
}

/** Only what differs from the cluster's defaults. */
export function specOf(values) {
  const { project, image, cpus, memory_mib, reservation, user, networks, isPrivate } = values;
  const [kind, count] = values.devices?.split("=") ?? [];
  return withoutEmpty(
    {
      project,
      name: values.name?.trim(),
      user: user !== EACH_MEMBER && user,
      image,
      cpus,
      memory_mib,
      disk_mib: numberOf(values.disk_mib, 1024),
      time_s: !reservation && values.time_s,
      reservation,
      at: !reservation && isoTime(values.at),
      quota: isPrivate && "private",
      devices: kind && { [kind]: Number(count) },
      networks: networks !== "default" && (networks ? [networks] : []),
      after: orNothing((values.after ?? "").split(/[\s,]+/).filter(Boolean)),
      ...(values.isCommand ? commandPart(values) : vmPart(values)),
    },
    { warm: values.warm, keep: values.isCommand ? null : values.keep },
  );
}

function vmPart({ vnc, count, suspend_idle_s }) {
  return { vnc, count: numberOf(count), suspend_idle_s };
}

function commandPart(values) {
  const variables = linesOf(values.env).map((line) => line.match(/^([^=]*)=?(.*)$/).slice(1));
  const array = values.array?.trim();
  return {
    command: {
      argv: ["sh", "-c", values.command ?? ""],
      results: linesOf(values.results),
      env: Object.fromEntries(variables),
    },
    array,
    throttle: array && numberOf(values.throttle),
    retries: numberOf(values.retries),
    datasets: values.datasets && [values.datasets],
  };
}

const orNothing = (list) => list.length > 0 && list;

/** For `flags`, false is a choice too. */
function withoutEmpty(fields, flags) {
  const given = Object.entries(fields).filter(([, value]) => value);
  const chosen = Object.entries(flags).filter(([, value]) => typeof value === "boolean");
  return Object.fromEntries([...given, ...chosen]);
}
