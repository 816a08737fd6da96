// A WebSocket to a guest, by way of the API.

import { Refusal } from "../core/api.js";
import { token } from "../core/session.js";

const CANNOT_CONNECT =
  "the connection failed; if the API is behind a proxy, that must pass WebSockets on";

/** The token goes as a subprotocol, which unlike a URL is not logged. */
export function openTunnel(target, signal) {
  const url = new URL(`v1/${target}`, document.baseURI);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url, ["vmq", `bearer.${token()}`]);
  socket.binaryType = "arraybuffer";
  signal.addEventListener("abort", () => socket.close());
  return new Promise((resolve, reject) => {
    const onVerdict = ({ data }) => (data === "" ? resolve(socket) : reject(new Refusal(data)));
    socket.addEventListener("message", onVerdict, { once: true });
    socket.addEventListener("close", () => reject(new Refusal(CANNOT_CONNECT)));
  });
}

/** One of the packages that the build of vmq fetches. */
export async function library(file) {
  try {
    return await import(`../libraries/${file}`);
  } catch {
    throw new Refusal(
      `the browser could not load ${file.split("/")[0]}; if reloading the page does not help, vmq ` +
        "was built without it, and an admin must install npm and then install vmq again",
    );
  }
}
