// What every page of the console loads.

import { request, resultsToken } from "./api.js";
import { byId, notify } from "./dom.js";
import "./forms.js";
import { attempt, fill, go, watch } from "./page.js";
import "./uploader.js";

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    notify("The link is copied.");
  } catch {
    // Browsers give the clipboard only to https and to this machine.
    prompt("Copy this link:", text);
  }
}

addEventListener("click", ({ target }) => {
  const { copy: link, go: name, to } = target.closest("button")?.dataset ?? {};
  if (link) copy(link);
  if (name) attempt(() => go({ [name]: to }));
});

addEventListener("change", ({ target }) => {
  if (target.dataset.go) attempt(() => go({ [target.dataset.go]: target.value }));
});

/** Trade an API key, or the token of the link that `hedgemeter serve` prints, for the cookie. */
function signIn(secret) {
  // A header cannot hold other characters, and the service will say that no such key exists.
  const headers = { "Hedgemeter-Key": secret.trim().replace(/[^ -~]/g, "?") };
  attempt(
    () => request("POST /console/sign-in", undefined, headers).then(() => location.reload()),
    (problem) => (byId("key-problem").textContent = problem.message),
  );
}

addEventListener("submit", ({ target }) => target.id === "sign-in" && signIn(byId("key").value));

// A link that signs in should not be copied along with this address once it has done its work.
const signInToken = () => /^#sign-in=([\w.-]+)/.exec(location.hash)?.[1];
if (signInToken()) {
  if (byId("sign-in")) signIn(signInToken());
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => (resultsToken || signInToken()) && location.reload());

fill();
watch();
