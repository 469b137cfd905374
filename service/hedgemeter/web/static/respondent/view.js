// The screen with a question on it: the question, its buttons and keys, and enlarged pictures.

import { say } from "./language.js";
import { byId, element, showSection } from "./screen.js";
import { keep, recall } from "./storage.js";

const PICTURES_MS = 3000;

const choices = [...document.querySelectorAll(".choice")];

export const labelOf = (choice) => choices.find(({ value }) => value === choice).textContent;
export const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** Resolves once the pictures in view have come, failed or taken too long. */
export function showQuestion({ question, answered, progress }) {
  byId("number").textContent = say("question", { number: answered + 1 });
  byId("progress").value = progress;
  byId("question").innerHTML = question.html;
  const pictures = [...byId("question").querySelectorAll("img")];
  pictures.forEach(makeEnlargeable);
  showSection("asking");
  const inView = pictures.filter((picture) => !picture.hasAttribute("loading"));
  const loaded = Promise.allSettled(inView.map((picture) => picture.decode()));
  return Promise.race([loaded, sleep(PICTURES_MS)]);
}

/** Not `disabled`, which would throw a keyboard's focus back to the top of the page. */
export function showControls({ canAnswer, canUndo, chosen }) {
  for (const button of choices) {
    button.setAttribute("aria-disabled", !canAnswer);
    button.classList.toggle("chosen", button.value === chosen);
  }
  byId("undo").setAttribute("aria-disabled", !canUndo);
}

export function onChoice(choose) {
  for (const button of choices) button.addEventListener("click", () => choose(button.value));
}

function pressShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  // Only beside a question: on a result that was left open, one key would take an answer back.
  if (byId("asking").hidden || !byId("shortcuts").checked) return;
  if (byId("zoom").open || event.target.readOnly) return;
  // Digits by position too: on a French keyboard, their row gives them only with Shift.
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
  const keysOf = (button) => button.getAttribute("aria-keyshortcuts").split(" ");
  [...choices, byId("undo")].find((button) => keysOf(button).includes(key))?.click();
}

function makeEnlargeable(picture) {
  const button = element("button", { className: "enlarge", title: say("enlarge") });
  picture.replaceWith(button);
  button.append(picture);
  button.addEventListener("click", () => {
    byId("zoom").querySelector("img")?.remove();
    byId("zoom").prepend(picture.cloneNode());
    byId("zoom").showModal();
  });
}

byId("shortcuts").checked = recall("shortcuts") ?? true;
byId("shortcuts").addEventListener("change", ({ target }) => keep("shortcuts", target.checked));
addEventListener("keydown", pressShortcut);
byId("zoom").addEventListener("click", () => byId("zoom").close());
