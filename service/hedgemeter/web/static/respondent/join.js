// An invitation: ask for a name, and go on to that person's own session.

import { Client, Refusal } from "./client.js";
import { adoptLanguage, say } from "./language.js";
import { id, leaveFor, partsOf, query, token } from "./link.js";
import { JOINING, forgetEverybody, forgetMember, membersOf, rememberMember } from "./members.js";
import { byId, element, showDelay, showOpening, showSection, showStudy } from "./screen.js";
import { forget, keep, recall } from "./storage.js";

const client = new Client(`v1/studies/${id}`, token, showDelay);

let busy = false;

async function readInvitation() {
  const invitation = await client.call("GET", "/invitation");
  await adoptLanguage(invitation.language);
  showStudy(invitation.name);
  return invitation;
}

function welcome(invitation) {
  if (invitation.status !== "open") return showSection(invitation.status);
  if (!invitation.has_questions) return showSection("needless");
  if (invitation.name) byId("title").textContent = invitation.name;
  showOpening(invitation);
}

function showNameFault(fault) {
  byId("name-fault").textContent = fault;
  byId("name").setAttribute("aria-invalid", Boolean(fault));
  if (fault) byId("name").focus();
}

/** With the same key, a repeat gives the same session, so a lost reply takes no second place. */
async function join({ name, key }) {
  keep(id + JOINING, { name, key });
  try {
    const request = { body: { respondent: name }, headers: { "Idempotency-Key": key } };
    const session = await client.call("POST", "/sessions", request);
    const path = `respond/${session.id}${new URL(session.respondent_url).hash}`;
    rememberMember(id, { name, path, invitation: `join/${id}#${token}` });
    keep(`${session.id}:stage`, "joined");
    return path;
  } catch (error) {
    if (![409, 422].includes(error.status)) throw error;
    if (error.field === "respondent") showNameFault(say(error.status === 409 ? "nameTaken" : "noName"));
    else welcome(await readInvitation());
    return null;
  } finally {
    forget(id + JOINING);
  }
}

/** Somebody may have finished on another device, or been deleted. */
async function forgetIfFinished({ path }) {
  const [sessionId, ownToken] = partsOf(path);
  try {
    const session = await new Client(`v1/sessions/${sessionId}`, ownToken, showDelay).call("GET", "");
    if (session.question) return;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  forgetMember(sessionId);
}

function showMembers() {
  const buttons = membersOf(id).map(({ name, path }) => {
    const textContent = say("continueAs", { name: `\u2068${name}\u2069` });
    return element("button", { className: "primary", textContent, onclick: () => leaveFor(path) });
  });
  byId("members").replaceChildren(...buttons);
  showSection("returning");
}

async function arrive() {
  const unanswered = recall(id + JOINING);
  if (unanswered) await join(unanswered);
  await Promise.all(membersOf(id).map(forgetIfFinished));
  if (query.has("new") || !membersOf(id).length) return welcome(await readInvitation());
  // Members can go on, even by an invitation that has been replaced since.
  await readInvitation().catch(() => {});
  showMembers();
}

async function submit() {
  const name = byId("name").value.trim();
  showNameFault(name ? "" : say("noName"));
  if (!name) return;
  // `randomUUID` exists only on HTTPS and on localhost.
  const path = await join({ name, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  if (!path) return;
  leaveFor(path);
  // On a slow line the form stays up for a while, and a second press would be refused.
  await new Promise(() => {});
}

/** Do one thing at a time. */
async function act(action) {
  if (busy) return;
  busy = true;
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showSection("bad-link");
  }
  busy = false;
}

const startAfresh = () => act(async () => welcome(await readInvitation()));

byId("joining").addEventListener("submit", (event) => {
  event.preventDefault();
  act(submit);
});
byId("somebody-else").addEventListener("click", startAfresh);
byId("forget").addEventListener("click", () => {
  forgetEverybody();
  startAfresh();
});

if (id) act(arrive);
else showSection("bad-link");
