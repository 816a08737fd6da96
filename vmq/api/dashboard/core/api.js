// The JSON API.

import { token } from "./session.js";

const TIMEOUT_MS = 30_000;
const TRY_AGAIN = [429, 503];

/** A failure whose message is fit to show. `field` is the one of a form that caused it. */
export class Refusal extends Error {
  constructor(message, { field, status } = {}) {
    super(message);
    Object.assign(this, { field, status });
  }
}

/** The API is busy or away, or something that it needs is away. */
export class Outage extends Refusal {}

/** Nothing came back from vmq, so a change may or may not have been made. */
export class NoAnswer extends Outage {}

/** For a `catch`: anything but a refusal is a bug, and is thrown on. */
export function expected(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/** A tag for templates, which keeps each value within its part of the path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each || each === 0 ? [[name, each]] : [])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export const get = (target, query = {}) => call("GET", target + queryString(query));
export const post = (target, body = {}, headers = {}) => call("POST", target, body, headers);
export const patch = (target, body) => call("PATCH", target, body);
export const remove = (target) => call("DELETE", target);

export async function call(method, target, body, headers = {}) {
  const json = { "Content-Type": "application/json", ...headers };
  const { bytes } = await request(method, target, { body: JSON.stringify(body), headers: json });
  return decode(bytes);
}

/** Send a file. It may take as long as it needs; `onProgress` is given the fraction sent. */
export async function upload(method, target, file, { onProgress, signal } = {}) {
  const { bytes } = await request(method, target, { body: file, timeoutMs: 0, onProgress, signal });
  return decode(bytes);
}

/** With XMLHttpRequest, since `fetch` does not tell how far an upload has come. */
export async function request(method, target, options = {}) {
  const { body, headers, timeoutMs = TIMEOUT_MS, onProgress, signal } = options;
  const http = new XMLHttpRequest();
  http.open(method, `v1/${target}`);
  http.responseType = "arraybuffer";
  const all = { Authorization: `Bearer ${token()}`, "Cache-Control": "no-cache", ...headers };
  for (const [name, value] of Object.entries(all)) http.setRequestHeader(name, value);
  if (onProgress) http.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  const timer = timeoutMs && setTimeout(() => http.abort(), timeoutMs);
  signal?.addEventListener("abort", () => http.abort());
  await new Promise((resolve) => {
    http.onloadend = resolve;
    http.send(body);
  });
  clearTimeout(timer);
  check(http, method === "GET" ? Outage : NoAnswer);
  return { bytes: http.response, header: (name) => http.getResponseHeader(name) };
}

/** `Silence` is the error for when vmq has not answered. */
function check(http, Silence) {
  const { status } = http;
  if (!status) throw new Silence("the API does not answer");
  if (status < 400) return;
  const isJson = http.getResponseHeader("Content-Type")?.startsWith("application/json");
  if (!isJson && status === 413) throw new Refusal("that is too large for the proxy before vmq");
  if (!isJson) throw new Silence(`something other than vmq answered, with status ${status}`);
  const { detail, field } = decode(http.response);
  throw new (TRY_AGAIN.includes(status) ? Outage : Refusal)(detail, { field, status });
}

function decode(bytes) {
  try {
    return bytes?.byteLength ? JSON.parse(new TextDecoder().decode(bytes)) : null;
  } catch {
    throw new NoAnswer("something other than vmq answered");
  }
}
