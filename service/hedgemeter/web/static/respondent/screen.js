// What both pages do with the screen: show one section, fill in the opening, and give notices.

import { say } from "./language.js";

const NOTICE_MS = 7000;
// A tap this soon after the screen changes was aimed at whatever stood in its place before.
const CHANGING_MS = 700;

export const byId = (id) => document.getElementById(id);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

let noticeTimer, changeTimer;
let delayed = false;

/** Show one section alone. Unless it is the first, its heading takes the focus. */
export function showSection(id) {
  const isFirstSight = !byId("waiting").hidden;
  if (!isFirstSight && byId(id).hidden) ignoreTapsBriefly();
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  document.body.dataset.section = id;
  document.title = byId(id).querySelector("h1").textContent;
  if (!isFirstSight) byId(id).querySelector("[tabindex='-1']").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function ignoreTapsBriefly() {
  clearTimeout(changeTimer);
  document.body.classList.add("changing");
  changeTimer = setTimeout(() => document.body.classList.remove("changing"), CHANGING_MS);
}

export function showStudy(name) {
  for (const place of document.querySelectorAll(".study")) place.textContent = name;
}

export function showOpening({ instructions, question_range: [low, count] }) {
  byId("instructions").textContent = instructions;
  byId("instructions").hidden = !instructions;
  byId("expected").textContent = say(low < count ? "expectRange" : "expect", { low, count });
  showSection("opening");
}

export function showNotice(text, { lasting = false } = {}) {
  clearTimeout(noticeTimer);
  delayed = false;
  // A screen reader would read the same words out again.
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
  if (text && !lasting) noticeTimer = setTimeout(() => showNotice(""), NOTICE_MS);
}

/** Say why nothing is happening, for as long as a `Client` reports a delay. */
export function showDelay(delay, outlook = "carriesOn") {
  if (delay) showNotice(`${say(delay)} ${say(outlook)}`, { lasting: true });
  else if (delayed) showNotice("");
  delayed = Boolean(delay);
}
