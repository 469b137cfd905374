// The screen of an ended session. The service words the result, and this lays it out.

import { readNumber, say } from "./language.js";
import { byId, element, showSection } from "./screen.js";

const LIMITS = { low: 0.01, high: 10000 };

/**
 * `correct` gets `{kind, label, estimate}`, and tells whether the estimate was refused.
 * An estimate of null takes a correction back.
 */
export function showResult({ answered, result, classes }, correct) {
  byId("ending").textContent = say(answered ? "thanks" : "nothingToAsk");
  const findings = result.sentences.map((sentence, at) => {
    const finding = byId("finding").content.firstElementChild.cloneNode(true);
    const rate = result.rates[at];
    finding.querySelector(".sentence").append(...stressed(sentence, rate?.amount));
    if (result.correctable) offerCorrection(finding, rate, sharing(rate, result.rates, classes), correct);
    else finding.replaceChildren(finding.querySelector(".sentence"));
    return finding;
  });
  byId("findings").replaceChildren(...findings);
  byId("checking").hidden = !result.correctable;
  byId("notes").textContent = result.notes.join(" ");
  byId("saved").hidden = byId("undo").hidden = !answered;
  showSection("result");
}

function stressed(sentence, words) {
  const at = words ? sentence.lastIndexOf(words) : -1;
  if (at < 0) return [sentence];
  const strong = element("strong", { textContent: words });
  return [sentence.slice(0, at), strong, sentence.slice(at + words.length)];
}

/** The classes that a rate for all other misses stands for. A person may single one of them out. */
function sharing({ kind, label }, rates, classes) {
  if (!kind.endsWith("miss") || label !== null) return [];
  return classes.filter((name) => !rates.some((rate) => rate.kind === kind && rate.label === name));
}

function offerCorrection(finding, { kind, label, correction }, classes, correct) {
  const part = (selector) => finding.querySelector(selector);
  if (correction) part(".correction").textContent = say("corrected", { number: correction });
  part(".uncorrect").hidden = !correction;
  part(".uncorrect").onclick = () => correct({ kind, label, estimate: null });

  part(".how-many").textContent = say(kind.startsWith("relative") ? "howManyMisses" : "howManyLists");
  // The ordinary miss is the unit of relative rates, so only one class at a time can differ from it.
  const isUnit = kind === "relative_miss" && label === null;
  const choices = isUnit ? classes : [label, ...classes];
  if (isUnit) part("option").remove();
  part(".which").hidden = classes.length < 2;
  part("select").append(...classes.map((name) => new Option(name)));
  part(".correct").onclick = () => {
    part("form").hidden = !part("form").hidden;
    part(".correct").setAttribute("aria-expanded", !part("form").hidden);
  };
  const refuse = (fault) => {
    part(".fault").textContent = fault;
    part("input").setAttribute("aria-invalid", true);
    part("input").focus();
  };
  part("form").onsubmit = async (event) => {
    event.preventDefault();
    const estimate = readNumber(part("input").value);
    if (!(estimate >= LIMITS.low && estimate <= LIMITS.high)) return refuse(say("badNumber", LIMITS));
    const chosen = choices[part("select").selectedIndex];
    if (await correct({ kind, label: chosen, estimate })) refuse(say("outOfReach"));
  };
}
