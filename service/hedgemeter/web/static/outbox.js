// The answer that the service has not confirmed yet, kept through a reload or a closed tab.

export class Outbox {
  constructor(sessionId) {
    this.key = `hedgemeter:${sessionId}`;
  }

  read() {
    return ifAllowed(() => JSON.parse(localStorage.getItem(this.key)));
  }

  keep(answer) {
    ifAllowed(() => localStorage.setItem(this.key, JSON.stringify(answer)));
  }

  clear() {
    ifAllowed(() => localStorage.removeItem(this.key));
  }
}

/** A browser may forbid storage. The answer is then still sent for as long as the page is open. */
function ifAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
