// The respondent's loop: show the question, send the answer, take one back.

import { Client, Refusal } from "./client.js";
import { askConcerns } from "./concerns.js";
import { adoptLanguage, say } from "./language.js";
import { id, query, token } from "./link.js";
import { Outbox } from "./outbox.js";
import { showOwner } from "./owner.js";
import { showResult } from "./result.js";
import { byId, showDelay, showNotice, showOpening, showSection } from "./screen.js";
import { keep, recall } from "./storage.js";
import * as view from "./view.js";

// A press this soon after a question appears was meant for the one before.
const SETTLE_MS = 400;

const headers = { Prefer: "question=html" };

const client = new Client(`v1/sessions/${id}`, token, reportDelay);
const outbox = new Outbox(id);

let session; // As it is on the screen.
let stage = recall(`${id}:stage`); // "joined" by an invitation, and then "asking".
let delay = null;
let syncing = false;
let settling = null; // What has just been shown, and whether an undo led to it.

function canAnswer() {
  if (byId("asking").hidden || settling) return false;
  if (!outbox.last) return !syncing;
  // Undoing an answer that is still on its way leaves the question on the screen open again.
  return !outbox.last.choice && outbox.last.question_id !== session.last_answer?.question_id;
}

function canUndo() {
  if (!session || !["asking", "result"].includes(document.body.dataset.section)) return false;
  if (outbox.last) return Boolean(outbox.last.choice);
  return Boolean(session.last_answer) && !syncing && !settling?.undone;
}

function showControls() {
  view.showControls({ canAnswer: canAnswer(), canUndo: canUndo(), chosen: outbox.last?.choice });
}

function answer(choice) {
  if (!canAnswer()) return;
  // While steps wait, the id on the screen may be one that an undo has replaced.
  outbox.answer(outbox.last?.question_id ?? session.question.id, choice);
  sync();
}

function undo() {
  if (!canUndo()) return;
  // The answer that this page knows of, so that it never takes back one given elsewhere.
  outbox.undo(outbox.last ?? session.last_answer);
  sync();
}

/** Send what waits in the outbox, and show the session that it leads to. */
async function sync() {
  const isRunning = syncing;
  syncing = true;
  showControls();
  if (isRunning) return reportDelay(delay);
  showNotice("");
  try {
    let next, step;
    do {
      step = outbox.first;
      next = await (step ? send(step) : read());
    } while (outbox.first);
    await adoptLanguage(next.language);
    syncing = false;
    if (step?.choice && repeatsTrade(next)) showNotice(say("askedAgain"));
    await show(next, { undone: step && !step.choice });
  } catch (error) {
    showRefusal(error);
  }
}

function showRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  showSection("bad-link");
}

/**
 * Send concerns or a correction, and show the session that they lead to.
 * If it is the estimate that is refused, the screen stays as it is, and this gives true.
 */
async function submit(path, body, confirmation = "") {
  if (syncing) return;
  syncing = true;
  showControls();
  try {
    const next = await client.call("POST", path, { headers, body }).catch((error) => {
      if (![409, 413, 422].includes(error.status)) throw error;
      if (error.field === "estimate") return null;
      confirmation = say("notSaved");
      return read();
    });
    syncing = false;
    showNotice(next ? confirmation : "");
    if (next) show(next);
    else showControls();
    return !next;
  } catch (error) {
    showRefusal(error);
  }
}

function correct(correction) {
  const confirmation = say(correction.estimate ? "correctionSaved" : "correctionUndone");
  return submit("/corrections", correction, confirmation);
}

function read() {
  return client.call("GET", "", { headers });
}

async function send(step) {
  try {
    const next = await (step.choice
      ? client.call("POST", "/answers", { headers, body: step })
      : client.call("DELETE", `/answers/${step.question_id}`, { headers }));
    outbox.confirm(next);
    showNotice(step.choice ? "" : say("takenBack", { choice: view.labelOf(step.undoes) }));
    return next;
  } catch (error) {
    if (error.status !== 409) throw error;
    const current = await read();
    outbox.clear();
    showNotice(conflict(step, current));
    return current;
  }
}

/** Whether the next question, on other cases, would look as if a press had failed. */
function repeatsTrade(next) {
  const [before, after] = [session, next].map((each) => each?.question?.trade.sentence);
  return before && before === after && next.last_answer?.question_id === session.question.id;
}

function conflict(step, current) {
  if (step.choice) return `${say("caughtUp")} ${say("notCounted")}`;
  const stands = current.last_answer?.question_id === step.question_id;
  return stands ? say("noMoreUndos") : `${say("caughtUp")} ${say("notUndone")}`;
}

async function show(next, { undone = false } = {}) {
  session = next;
  if (undone || session.answered) stage = "asking";
  showOwner(session);
  const mine = (settling = { undone });
  showControls();
  if (!session.question) showResult(session, correct);
  else if (!stage) showOpening(session);
  else if (stage === "joined") showSection("joined");
  else await view.showQuestion(session);
  showControls();
  await view.sleep(SETTLE_MS);
  if (settling === mine) settling = null;
  showControls();
}

function reportDelay(now) {
  showDelay((delay = now), outbox.last && (outbox.last.choice ? "answerKept" : "undoKept"));
}

/** Go from the opening to the question, by way of the concerns while the session takes them. */
async function begin() {
  const concerns = session.classes && (await askConcerns(session));
  if (concerns === null) return showOpening(session);
  stage = "asking";
  if (concerns) await submit("/concerns", concerns);
  else show(session);
  keep(`${id}:stage`, stage);
}

function showInstructions() {
  if (!session.classes) byId("start").textContent = say("back");
  showOpening(session);
}

view.onChoice(answer);
byId("undo").addEventListener("click", undo);
byId("start").addEventListener("click", begin);
byId("go-on").addEventListener("click", begin);
byId("help").addEventListener("click", showInstructions);

if (id) sync();
else showSection(query.has("left") ? "left" : "bad-link");
