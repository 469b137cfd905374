// From the fields of a form to the JSON that the service takes.
//
// A field's `data-path` is its place in that JSON, and its `data-kind` says how its text is read.

import { Problem } from "./api.js";
import { fieldsOf, isTyped } from "./page.js";

const NUMBER = /^[-−]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d+)?)$/;
const ROUNDING = 0.005;

const refuse = (field, message) => {
  throw new Problem(message, field.name ?? field);
};

function number(field, text) {
  const { kind, least = 0, most = 1e9, example } = field.dataset;
  const unit = kind === "percent" ? "%" : "";
  if (!NUMBER.test(text)) refuse(field, `“${text}” is not a number. Write one such as ${example}.`);
  const value = Number(text.replaceAll(",", "").replace("−", "-"));
  if (kind === "whole" && value % 1) refuse(field, `Give a whole number, such as ${example}.`);
  if (value < least) refuse(field, `Give ${least}${unit} or more, such as ${example}.`);
  if (value > most) refuse(field, `Give at most ${Number(most).toLocaleString("en")}${unit}.`);
  return value;
}

const READERS = {
  text: (_, text) => text,
  json: (_, text) => JSON.parse(text),
  whole: number,
  number,
  percent: (field, text) => Number((number(field, text.replace(/\s*%$/, "")) / 100).toPrecision(12)),
};

function valueOf(field) {
  const text = field.value.trim();
  if (text) return READERS[field.dataset.kind](field, text);
  if (field.dataset.needed) refuse(field, field.dataset.needed);
  return JSON.parse(field.dataset.blank ?? "null");
}

/** The fields to send. A form that changes something sends only the settings that were edited. */
function sentFields(form) {
  const inUse = (field) => (field.type !== "radio" || field.checked) && getComputedStyle(field).display !== "none";
  const fields = fieldsOf(form).filter((field) => field.dataset.path && inUse(field));
  if (!form.hasAttribute("data-edits")) return fields;
  const settingOf = (field) => field.dataset.setting ?? field.name;
  const edited = new Set(fields.filter(isTyped).map(settingOf));
  return fields.filter((field) => edited.has(settingOf(field)));
}

/** Objects have no prototype, since a class may be called "constructor". */
const bare = (entries = []) => Object.assign(Object.create(null), Object.fromEntries(entries));
const parseBare = (text) => JSON.parse(text, (_, value) => (isPlain(value) ? bare(Object.entries(value)) : value));
const isPlain = (value) => value && typeof value === "object" && !Array.isArray(value);

/** The form's `data-body` with its fields written into it. Or `only` the fields with some prefix. */
export function bodyOf(form, only = "") {
  if (!form.dataset.body) return undefined;
  const body = parseBare(only ? "{}" : form.dataset.body);
  for (const field of sentFields(form).filter(({ name }) => name.startsWith(only))) {
    const path = JSON.parse(field.dataset.path);
    const last = path.pop();
    path.reduce((part, key) => (part[key] ??= bare()), body)[last] = valueOf(field);
  }
  for (const [name, gather] of Object.entries(BY_CLASS)) {
    if (!body.options?.[name]) continue;
    const given = Object.entries(body.options[name]).filter(([, value]) => value !== null);
    body.options[name] = given.length ? gather(given, form) : null;
  }
  return body;
}

/** How the options that are typed class by class become what the service takes. */
const BY_CLASS = {
  order(ranks) {
    ranks.sort(([, one], [, other]) => one - other);
    const tie = ranks.findIndex(([, rank], at) => rank === ranks[at - 1]?.[1]);
    if (tie > 0) {
      refuse(`options.order.${ranks[tie][0]}`, `“${ranks[tie - 1][0]}” has this place too. Give each class its own.`);
    }
    return ranks.map(([label]) => label);
  },

  groups(members) {
    const groups = bare();
    for (const [label, group] of members) (groups[group] ??= []).push(label);
    return groups;
  },

  /** Classes that are left blank share the rest as they do in the file. */
  prevalence(shares, form) {
    const sum = (entries) => entries.reduce((total, [, value]) => total + value, 0);
    const blank = [...form.querySelectorAll("[data-cases]")].filter((field) => !field.value.trim());
    const others = blank.map(({ dataset }) => [JSON.parse(dataset.path).at(-1), Number(dataset.cases)]);
    const given = sum(shares);
    if (given > 1 + ROUNDING || (!others.length && given < 1 - ROUNDING)) {
      const fix = given > 1 ? "Lower some of them." : "Raise some, or clear one so that it takes the rest.";
      const at = shares.findLast(([label]) => isTyped(form.elements[`options.prevalence.${label}`])) ?? shares[0];
      refuse(`options.prevalence.${at[0]}`, `The shares add up to ${+(100 * given).toFixed(1)}%, not 100%. ${fix}`);
    }
    const each = Math.max(1 - given, 0) / sum(others);
    const all = [...shares, ...others.map(([label, cases]) => [label, cases * each])];
    const total = sum(all);
    return bare(all.map(([label, share]) => [label, share / total]));
  },

  min_class_coverage: bare,
};
