// Every button that changes something is a form, which says in its attributes what to do:
//
//   data-call      the call to make, such as "PATCH /v1/studies/7"
//   data-body      the JSON to send, into which the fields are written
//   data-confirm   a question to ask first
//   data-then      a page to go to afterwards, where {id} is that of the reply
//   data-download  a name under which to save the reply
//   data-done      what to say afterwards
//   data-preview   a call whose HTML goes into the form's `[data-own]` whenever the form changes

import { once, request, root } from "./api.js";
import { byId, make, notify } from "./dom.js";
import { bodyOf } from "./fields.js";
import { attempt, fieldsOf, fill, forget, isTyped, refresh, remember } from "./page.js";

const TYPING_MS = 250;
/** The service names options as programmers write them. */
const OPTIONS = {
  min_coverage: "the floor for all cases",
  min_class_coverage: "the class’s floor",
  prevalence: "the shares in production",
  max_set_size: "the longest list",
  allow_empty: "the ban on giving no answer",
  webhook_url: "the webhook",
};
const OPTION_NAME = new RegExp(`\`?\\b(${Object.keys(OPTIONS).join("|")})\\b\`?`, "g");

/** Why a form was refused, and what it last asked to have previewed. */
const problems = new WeakMap();
const previews = new WeakMap();
/** The `Idempotency-Key` of each call that has yet to succeed. */
const keys = new Map();

function showProblem(form) {
  const problem = problems.get(form);
  const id = `${form.id}-problem`;
  byId(id)?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
  if (!problem) return null;
  const field = fieldAtFault(form, problem);
  const place = field?.closest(".field") ?? form.querySelector(".ending") ?? form;
  place.append(make("p", { id, className: "problem", role: "alert" }, inPlainWords(problem)));
  field?.setAttribute("aria-invalid", "true");
  field?.setAttribute("aria-errormessage", id);
  for (const details of form.querySelectorAll("details")) details.open ||= details.contains(place);
  return field;
}

function inPlainWords({ message, field }) {
  const text = message.replace(`${field}: `, "").replace(OPTION_NAME, (_, name) => OPTIONS[name]);
  return text[0].toUpperCase() + text.slice(1);
}

/** The service may leave "options." out of a field's name, or name a whole setting by class. */
function fieldAtFault(form, { field: name, message }) {
  const isNamed = (each) => each && [name, `options.${name}`].includes(each);
  const filled = fieldsOf(form).filter((field) => isNamed(field.dataset.setting) && field.value);
  const quoted = filled.find((field) => message.includes(`'${JSON.parse(field.dataset.path).at(-1)}'`));
  return fieldsOf(form).find((field) => isNamed(field.name)) ?? quoted ?? filled[0];
}

function setProblem(form, problem) {
  problems.set(form, problem);
  return showProblem(form);
}

function confirmed(question, answer) {
  const dialog = byId("confirm");
  byId("confirm-question").textContent = question;
  dialog.querySelector("[value=yes]").textContent = answer;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function send(form, button) {
  // A question must name what would go now, and not what would have gone when the page was drawn.
  if (form.dataset.confirm) await refresh();
  if (!form.isConnected) return;
  const { call, confirm: question, then, download, done } = form.dataset;
  const body = bodyOf(form);
  if (question && !(await confirmed(question, button.textContent))) return;
  const sent = call + JSON.stringify(body);
  if (!keys.has(sent)) keys.set(sent, once());
  const response = await request(call, body, keys.get(sent));
  keys.delete(sent);
  if (download) return make("a", { href: URL.createObjectURL(await response.blob()), download }).click();
  forget(form);
  if (then) return location.assign(root + then.replace("{id}", then.includes("{id}") && (await response.json()).id));
  await refresh();
  if (done) notify(done);
}

const sending = new Set();

addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  if (!form.dataset.call || sending.has(form)) return;
  sending.add(form);
  setProblem(form, null);
  await attempt(
    () => send(form, event.submitter),
    (problem) => {
      setProblem(form, problem)?.focus();
      if (!form.isConnected) notify(problem.message);
      // The page was out of date, or the reader has been signed out.
      if ([401, 403, 404, 409].includes(problem.status)) attempt(refresh);
    },
  );
  sending.delete(form);
});

/** Show what the form's present values lead to, and nothing while they are refused. */
function preview(form) {
  const output = form.querySelector("[data-own]");
  let asked;
  const ask = async () => {
    const body = bodyOf(form, form.dataset.previewOnly);
    const wanted = [form.dataset.preview, form.dataset.version, JSON.stringify(body)].join();
    if (previews.get(form)?.wanted === wanted) return;
    previews.set(form, (asked = { wanted }));
    const html = await (await request(form.dataset.preview, body)).text();
    if (previews.get(form) !== asked) return;
    // The service has rendered and escaped this.
    output.innerHTML = html;
  };
  attempt(ask, (problem) => {
    if (asked && previews.get(form) !== asked) return;
    previews.delete(form);
    output.replaceChildren(make("p", { className: "note" }, output.dataset.own));
    // A field that the reader has yet to reach is no fault.
    const field = fieldAtFault(form, problem);
    if (!field || field.value || isTyped(field)) setProblem(form, problem);
  });
}

let typing;

addEventListener("input", ({ target }) => {
  const { form } = target;
  if (!form?.matches("[data-call], [data-preview]")) return;
  remember(target);
  setProblem(form, null);
  clearTimeout(typing);
  if (form.dataset.preview) typing = setTimeout(() => preview(form), TYPING_MS);
});

addEventListener("reset", (event) => {
  event.preventDefault();
  forget(event.target);
  problems.delete(event.target);
  fill();
});

addEventListener("filled", () => {
  for (const form of document.querySelectorAll("main form")) {
    showProblem(form);
    if (form.dataset.preview) preview(form);
  }
});
