// The JSON API. The token travels in a header and never in a cookie, so no other site can send it.

const TOKEN = "vmq.token";
const TIMEOUT_MS = 30_000;

/** The API refused the request. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The API, or its database, does not answer. */
export class Unreachable extends Error {}

export const session = {
  token: () => localStorage.getItem(TOKEN),
  begin: (token) => localStorage.setItem(TOKEN, token),
  end: () => localStorage.removeItem(TOKEN),
};

export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function get(path, query = {}) {
  return decode(await request("GET", path + queryString(query)));
}

export async function post(path, body = {}) {
  return decode(await request("POST", path, JSON.stringify(body)));
}

export async function request(method, path, body) {
  const headers = {
    Authorization: `Bearer ${session.token()}`,
    "Content-Type": "application/json",
  };
  const options = { method, headers, body, cache: "no-store" };
  let answer;
  try {
    const response = await fetch(`v1/${path}`, {
      ...options,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    answer = {
      status: response.status,
      headers: response.headers,
      bytes: await response.arrayBuffer(),
    };
  } catch {
    throw new Unreachable("the API does not answer");
  }
  if (answer.status >= 500) throw new Unreachable(decode(answer).detail);
  if (answer.status >= 400) throw new ApiError(answer.status, decode(answer).detail);
  return answer;
}

function decode({ status, bytes }) {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new Unreachable(`something other than vmq answered, with status ${status}`);
  }
}
