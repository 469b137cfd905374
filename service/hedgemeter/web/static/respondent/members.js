// Who has joined a study in this browser and has not finished, each as `{name, path, invitation}`.

import { partsOf } from "./link.js";
import { forget, keep, keysEndingIn, recall } from "./storage.js";

const MEMBERS = ":members";

/** After a study's id, the key of a request to join whose reply has not come. */
export const JOINING = ":joining";

const isOf = (sessionId) => (member) => partsOf(member.path)[0] === sessionId;

export const membersOf = (studyId) => recall(studyId + MEMBERS) ?? [];

export function rememberMember(studyId, member) {
  const others = membersOf(studyId).filter(({ path }) => path !== member.path);
  keep(studyId + MEMBERS, [...others, member]);
}

export function memberWith(sessionId) {
  const members = keysEndingIn(MEMBERS).flatMap((key) => recall(key) ?? []);
  return members.find(isOf(sessionId));
}

export function forgetMember(sessionId) {
  for (const key of keysEndingIn(MEMBERS)) {
    const others = (recall(key) ?? []).filter((member) => !isOf(sessionId)(member));
    if (others.length) keep(key, others);
    else forget(key);
  }
}

/** Drop every name and link. Answers that still wait to be sent have neither, and are kept. */
export function forgetEverybody() {
  [MEMBERS, JOINING].flatMap(keysEndingIn).forEach(forget);
}
