// Calls to the service, with the console's cookie or with the token of a results link.

export const root = document.body.dataset.root;
export const resultsToken = document.body.dataset.source && (/^#([\w-]*)/.exec(location.hash)?.[1] || "none");

const UNREACHABLE = "The service did not answer. Check the connection, and try again.";
const CHANGED = "The file has changed since you chose it. Choose it again.";

/** Why something cannot be done. `field` names the part of a form that is at fault. */
export class Problem extends Error {
  constructor(message, field, status) {
    super(message);
    Object.assign(this, { field, status });
  }
}

function refusal(status, text) {
  try {
    const { detail, field } = JSON.parse(text);
    return new Problem(detail ?? UNREACHABLE, field, status);
  } catch {
    // A proxy's error page is not JSON.
    return new Problem(UNREACHABLE, null, status);
  }
}

function credentials() {
  if (resultsToken) return { "Hedgemeter-Key": resultsToken };
  return { "X-CSRF-Token": document.body.dataset.nonce };
}

/** The service's reply, whatever its status. */
export function reach(url, { headers, ...options }) {
  return fetch(url, { ...options, headers: { ...credentials(), ...headers } }).catch(() => {
    throw new Problem(UNREACHABLE);
  });
}

/** Make a call such as "POST /v1/studies". It throws a `Problem` unless it succeeds. */
export async function request(call, body, headers = {}) {
  const [method, path] = call.split(" ");
  const response = await reach(root + path, {
    method,
    headers: { ...(body && { "Content-Type": "application/json" }), ...headers },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

/** Post a file. Only XMLHttpRequest tells, in every browser, what share has been sent. */
export function postFile(path, file, headers, onProgress) {
  const form = new FormData();
  form.append("file", file);
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", root + path);
    for (const header of Object.entries({ ...credentials(), ...headers })) call.setRequestHeader(...header);
    call.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    call.onerror = async () => {
      const reason = await file.slice(0, 1).text().then(() => UNREACHABLE, () => CHANGED);
      reject(new Problem(reason));
    };
    call.onload = () => {
      if (call.status < 300) resolve(JSON.parse(call.responseText));
      else reject(refusal(call.status, call.responseText));
    };
    call.send(form);
  });
}

/** A header with which a call that creates something can be repeated, and creates it once. */
export function once() {
  return { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
}
