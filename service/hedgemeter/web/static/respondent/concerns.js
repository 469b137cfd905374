// The two optional steps before the first question, in which a person ticks classes.

import { say } from "./language.js";
import { byId, element, showSection } from "./screen.js";

const STEPS = ["grave", "alarms"];
// With more classes than this, there is a search box.
const FEW = 12;

/** A name as it is searched: without case, accents or punctuation. */
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");

/** Resolves to `{grave, alarms}`, or to null if the person goes back from the first step. */
export async function askConcerns({ classes, concerns }) {
  const ticked = Object.fromEntries(STEPS.map((step) => [step, new Set(concerns?.[step])]));
  for (let at = 0; at < STEPS.length; ) {
    at += await askStep(byId(STEPS[at]), classes, ticked[STEPS[at]]);
    if (at < 0) return null;
  }
  return Object.fromEntries(STEPS.map((step) => [step, [...ticked[step]]]));
}

/** Keeps `ticked` up to date. Resolves to 1 for onward, or −1 for back. */
function askStep(section, classes, ticked) {
  const part = (selector) => section.querySelector(selector);
  const isLong = classes.length > FEW;

  function showTicked() {
    part(".next").textContent = say(ticked.size ? "ticked" : "noneTicked", { count: ticked.size });
    // Until something is ticked, the list should draw the eye, and not the way past it.
    part(".next").classList.toggle("primary", ticked.size > 0);
    // In a long list, what has been ticked is soon out of sight.
    part(".ticked").textContent = isLong ? [...ticked].join(" · ") : "";
  }

  function chip(name) {
    const box = element("input", { type: "checkbox", checked: ticked.has(name) });
    box.onchange = () => {
      if (box.checked) ticked.add(name);
      else ticked.delete(name);
      showTicked();
    };
    const label = element("label");
    const pieces = name.split(/([^/_]*[/_]+)/).filter(Boolean).flatMap((piece) => [piece, element("wbr")]);
    label.append(box, element("bdi"));
    label.lastChild.append(...pieces);
    return label;
  }

  const chips = classes.map(chip);
  const searched = classes.map(folded);

  function search() {
    const words = folded(part("input").value).split(" ").filter(Boolean);
    chips.forEach((label, at) => (label.hidden = !words.every((word) => searched[at].includes(word))));
    const count = chips.filter((label) => !label.hidden).length;
    part(".found").textContent = words.length ? say("found", { count }) : "";
  }

  part(".classes").replaceChildren(...chips);
  const longest = classes.reduce((most, { length }) => Math.max(most, length), 0);
  section.style.setProperty("--longest", `${longest}ch`);
  section.classList.toggle("long", isLong);
  Object.assign(part("input"), { value: "", oninput: search });
  search();
  showTicked();
  showSection(section.id);
  return new Promise((resolve) => {
    part(".next").onclick = () => resolve(1);
    part(".back").onclick = () => resolve(-1);
  });
}
