// A page is drawn from two things: its address, which the service renders, and what the reader has
// typed. Nothing else is remembered, so nothing can act on what is no longer there.

import { Problem, reach, resultsToken, root } from "./api.js";
import { byId, keepingFocus, make, morph, notify } from "./dom.js";

const POLL_MS = 2000;
const BAD_LINK = "This link does not work. It may have been cut short or revoked. Please ask for a new one.";
const NO_PAGE = "The page could not be brought up to date. It will try again.";

const main = document.querySelector("main");

/** What has been typed and not yet sent, by form and field. It outlasts a reload of this tab. */
const typed = new Map(JSON.parse(sessionStorage.getItem(location.pathname)));
const keyOf = (field) => `${field.form.id} ${field.name}`;

export const fieldsOf = (form) => [...form.querySelectorAll("[name]")];
export const isTyped = (field) => typed.has(keyOf(field));

export function remember(field) {
  typed.set(keyOf(field), field.value);
  if (field.value === savedValue(field)) typed.delete(keyOf(field));
  storeTyped();
}

export function forget(form) {
  for (const key of typed.keys()) if (key.startsWith(`${form.id} `)) typed.delete(key);
  storeTyped();
}

function storeTyped() {
  sessionStorage.setItem(location.pathname, JSON.stringify([...typed]));
}

function savedValue(field) {
  if (field.options) return (field.querySelector("[selected]") ?? field.options[0]).value;
  if (field.type !== "radio") return field.defaultValue;
  return [...field.form.elements[field.name]].find((each) => each.defaultChecked).value;
}

/** Put what was typed into its fields, and what is saved into all others. */
export function fill() {
  for (const field of main.querySelectorAll("form[data-call] [name], form[data-preview] [name]")) {
    const value = typed.get(keyOf(field)) ?? savedValue(field);
    if (field.type === "radio") field.checked = field.value === value;
    else if (field.value !== value) field.value = value;
  }
  dispatchEvent(new Event("filled"));
}

let newest;

/** Draw the page as the service has it now. Of calls that overlap, all wait for the last. */
export async function refresh(headers = {}) {
  const call = (newest = load(headers).then((fresh) => call === newest && fresh && draw(fresh)));
  for (let awaited; awaited !== newest; ) await (awaited = newest);
}

async function load(headers) {
  const { source } = document.body.dataset;
  const address = source ? root + source : location.pathname;
  const response = await reach(address + location.search, { headers, cache: "no-store" });
  if (response.status === 304) return null;
  if (response.status >= 500) throw new Problem(NO_PAGE);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (resultsToken && !response.ok) {
    fresh.title = "Results";
    fresh.body.replaceChildren(make("main", {}, make("h1", {}, "Results"), make("p", { className: "card" }, BAD_LINK)));
  }
  if (!fresh.querySelector("main")) throw new Problem(NO_PAGE);
  return fresh;
}

function draw(fresh) {
  const verdict = () => byId("verdict")?.textContent;
  const before = verdict();
  document.title = fresh.title;
  document.body.dataset.nonce = fresh.body.dataset.nonce;
  keepingFocus(() => morph(main, fresh.querySelector("main")));
  fill();
  if (before && verdict() && before !== verdict()) notify(verdict());
}

/** Change parameters of the address, where null removes one, and draw the page for it. */
export function go(changes) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  history.replaceState(null, "", address);
  return refresh();
}

/** Do some work, and tell the reader what stops it. */
export async function attempt(work, tell = (problem) => notify(problem.message)) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    tell(error);
  }
}

/** Keep a page that has a version up to date, for as long as it is looked at. */
export async function watch() {
  for (;;) {
    const { version } = main.dataset;
    if (version && !document.hidden) await attempt(() => refresh({ "If-None-Match": `"${version}"` }));
    await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
}
