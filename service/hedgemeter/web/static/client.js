// The public API, as one respondent may call it. Every call is safe to repeat, so each is
// repeated until the service gives a definite reply.

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;
const TIMEOUT_MS = 15000;

/** A definite no. Asking again would not help. */
export class Refusal extends Error {
  constructor(status) {
    super(`The service replied with status ${status}.`);
    this.status = status;
  }
}

export class Client {
  /** `onOutage` is called with true after each failed attempt, and with false on a reply. */
  constructor(sessionId, token, onOutage) {
    // Relative, so that the page works under any path prefix.
    this.url = new URL(`../v1/sessions/${sessionId}`, location.href).href;
    this.token = token;
    this.onOutage = onOutage;
  }

  session() {
    return this.call("GET", "", JSON.parse);
  }

  /** The open question, as an element. */
  question() {
    return this.call("GET", "/question.html?style=false", parseQuestion);
  }

  async answers() {
    return (await this.call("GET", "/answers", JSON.parse)).answers;
  }

  answer(answer) {
    return this.call("POST", "/answers", JSON.parse, JSON.stringify(answer));
  }

  undo(questionId) {
    return this.call("DELETE", `/answers/${questionId}`, JSON.parse);
  }

  async call(method, path, parse, body) {
    const headers = { Authorization: `Bearer ${this.token}` };
    if (body) headers["Content-Type"] = "application/json";
    for (let attempt = 1; ; attempt++) {
      try {
        // Longer each time, so that large pictures get through a slow line in the end.
        const signal = AbortSignal.timeout?.(TIMEOUT_MS * attempt);
        const response = await fetch(this.url + path, { method, headers, body, signal });
        if (!response.ok) throw isFinal(response) ? new Refusal(response.status) : new Error();
        const result = parse(await response.text());
        this.onOutage(false);
        return result;
      } catch (error) {
        this.onOutage(!(error instanceof Refusal));
        if (error instanceof Refusal) throw error;
        await pause(Math.min(FIRST_PAUSE_MS * 2 ** (attempt - 1), LONGEST_PAUSE_MS));
      }
    }
  }
}

/** An error page from a proxy on the way is no word from the service. */
function isFinal({ status, headers }) {
  return status < 500 && status !== 429 && headers.get("Content-Type")?.includes("problem+json");
}

function parseQuestion(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const question = template.content.querySelector(".hm-question");
  if (!question) throw new Error("The reply is not a question.");
  return question;
}

/** Wait, but no longer than it takes the network to come back. */
function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}
