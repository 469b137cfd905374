// The public API, as a link's token may call it. Every call that the pages make is safe to repeat,
// so each is repeated until the service gives a definite reply.

import { language } from "./language.js";
import { address } from "./link.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;
const SLOW_MS = 2500;
const TIMEOUT_MS = 15000;
const SMALL_BODY = 10000;

/** A definite no. Asking again would not help. */
export class Refusal extends Error {
  constructor({ status, detail, field }) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

export class Client {
  /** `onDelay` gets "slow" or "down" while a call has no reply, and null once it has. */
  constructor(root, token, onDelay) {
    this.url = address(root);
    this.token = token;
    this.onDelay = onDelay;
  }

  async call(method, path, { body, headers } = {}) {
    const request = {
      method,
      // Not `Authorization`, in which a proxy on the way may want its own password.
      headers: { "Hedgemeter-Key": this.token, "Accept-Language": language, ...headers },
      body: JSON.stringify(body),
    };
    // So that it goes on when the tab is closed. Browsers allow that only for small bodies.
    request.keepalive = method !== "GET" && !(request.body?.length > SMALL_BODY);
    if (body) request.headers["Content-Type"] = "application/json";
    const slow = setTimeout(() => this.onDelay("slow"), SLOW_MS);
    try {
      for (let attempt = 1; ; attempt++) {
        // Longer each time, so that large pictures get through a slow line in the end.
        const reply = await attemptOnce(this.url + path, request, TIMEOUT_MS * attempt);
        if (reply instanceof Refusal) throw reply;
        if (reply) return reply;
        clearTimeout(slow);
        this.onDelay("down");
        await pause(Math.min(FIRST_PAUSE_MS * 2 ** (attempt - 1), LONGEST_PAUSE_MS));
      }
    } finally {
      clearTimeout(slow);
      this.onDelay(null);
    }
  }
}

/** The service's reply or its refusal, or null if there was no word from it. */
async function attemptOnce(url, request, timeout) {
  try {
    const response = await fetch(url, { ...request, signal: AbortSignal.timeout?.(timeout) });
    if (response.ok) return await response.json();
    return isFinal(response) ? new Refusal(await response.json()) : null;
  } catch {
    return null;
  }
}

/** An error page from a proxy on the way is no word from the service. */
function isFinal({ status, headers }) {
  return status < 500 && status !== 429 && headers.get("Content-Type")?.includes("problem+json");
}

/** Wait, but no longer than it takes the network to come back. */
function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}
