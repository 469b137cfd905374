// The page's language. The service translates what the scripts say, and puts it into the page.

import { query } from "./link.js";

export const language = document.documentElement.lang;

const WORDS = JSON.parse(document.getElementById("words").textContent);
const plurals = new Intl.PluralRules(language);
const numbers = new Intl.NumberFormat(language);
const switches = [...document.querySelectorAll("#languages button")];

/** A message with its placeholders filled. `count` chooses among plural forms. */
export function say(name, values = {}) {
  const forms = WORDS[name];
  const form = typeof forms === "string" ? forms : (forms[plurals.select(values.count)] ?? forms.other);
  const written = (value) => (typeof value === "number" ? numbers.format(value) : value);
  return form.replace(/{(\w+)}/g, (_, placeholder) => written(values[placeholder]));
}

/** A number as a person typed it, or NaN. Where "1.500" could be two numbers, it is neither. */
export function readNumber(text) {
  const [, whole, mark, decimals = ""] = /^(\d*)(?:([.,])(\d+))?$/.exec(text.trim()) ?? [];
  const ambiguous = decimals.length === 3 && !numbers.format(0.5).includes(mark);
  return ambiguous ? NaN : parseFloat(`${whole}.${decimals}`);
}

/** Take on the language that the owner chose, if any. It does not return if the page must go. */
export async function adoptLanguage(chosen) {
  document.getElementById("languages").hidden = Boolean(chosen);
  if (chosen === language || !switches.some(({ lang }) => lang === chosen)) return;
  switchTo(chosen);
  await new Promise(() => {});
}

function switchTo(chosen) {
  query.set("language", chosen);
  location.replace(`?${query}${location.hash}`);
}

for (const button of switches) button.addEventListener("click", () => switchTo(button.lang));
