// Whose session this is: the name and the study, the person's own link, and the ways to leave.

import { say } from "./language.js";
import { address, id, leaveFor, token } from "./link.js";
import { forgetEverybody, forgetMember, memberWith } from "./members.js";
import { byId, showNotice, showStudy } from "./screen.js";

const invitation = memberWith(id)?.invitation;

export function showOwner({ respondent, study_name: study, question }) {
  byId("person").textContent = respondent;
  byId("not-me").hidden = !respondent;
  showStudy(study);
  byId("owner").hidden = false;
  // So that the invitation does not offer a finished session to the next person.
  if (!question) forgetMember(id);
}

function toggleLink() {
  byId("keeping").hidden = !byId("keeping").hidden;
  byId("my-link").setAttribute("aria-expanded", !byId("keeping").hidden);
}

function copy(field) {
  field.select();
  // The clipboard's own interface exists only on HTTPS and on localhost.
  if (document.execCommand("copy")) showNotice(say("copied"));
}

const leave = () => leaveFor("respond/", { left: 1 });

for (const ownLink of document.querySelectorAll(".own-link")) {
  const field = ownLink.querySelector("input");
  field.value = address(`respond/${id}#${token}`);
  ownLink.querySelector("button").addEventListener("click", () => copy(field));
}
byId("my-link").addEventListener("click", toggleLink);
byId("not-me").addEventListener("click", () => (invitation ? leaveFor(invitation, { new: 1 }) : leave()));
for (const button of document.querySelectorAll(".forget")) {
  button.addEventListener("click", () => {
    forgetEverybody();
    leave();
  });
}
