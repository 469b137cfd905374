// Choose a file, see how each column would be read, correct that, and upload it.

import { Problem, once, postFile, request } from "./api.js";
import { byId, focusOn, keepingFocus, make, morph } from "./dom.js";
import { attempt, go } from "./page.js";

const ROLES = {
  label: "True class",
  id: "Case id",
  model: "Model",
  probability: "Probability",
  logit: "Logit",
  display: "Shown to people",
  ignored: "Not used",
};
const NO_TABLE = "This file is not a table of predictions. Choose a CSV, Excel, JSON, Parquet or .npz file.";
/** The service adds, in brackets, the parameter with which a program would follow its advice. */
const PARAMETER = / \(`[^`]*`\)/g;

/**
 * All that is known of the chosen file: `file`, the `query` with which it is read, the `reading`,
 * a `problem`, the `progress` of sending it, and a `choice` from a menu that is not yet applied.
 * Each new file or query gets a new object, so a late reply about an old one changes nothing.
 */
let upload = {};

function update(which, changes) {
  Object.assign(which, changes);
  if (which === upload) keepingFocus(draw);
}

async function send(which, path, doing, headers) {
  const onProgress = (share) => update(which, { progress: { share, doing } });
  onProgress(0);
  try {
    return await postFile(`${path}?${which.query}`, which.file, headers, onProgress);
  } finally {
    update(which, { progress: null });
  }
}

function read(file, query, reading) {
  const which = (upload = { file, query: new URLSearchParams(query), reading, key: once() });
  for (const hint of hints()) hint.value = which.query.getAll(hint.name).join(",");
  const work = async () => {
    const reading = await send(which, "/v1/uploads/preview", "Reading");
    update(which, { reading });
    if (reading.refusal) throw new Problem(reading.refusal.plain, reading.refusal.field);
  };
  attempt(work, (problem) => update(which, { problem }));
}

function readWith(name, value) {
  const query = new URLSearchParams(upload.query);
  if (value === null) query.delete(name);
  else query.set(name, value);
  read(upload.file, query, upload.reading);
}

function choose(file) {
  if (!file) return;
  // What the page shows of an earlier file goes at once, even if this one is refused.
  byId("from-file")?.remove();
  attempt(() => go({ dataset: null, incumbent: null }));
  read(file, "");
}

function store() {
  const which = upload;
  const work = async () => {
    const { id } = await send(which, "/v1/datasets", "Storing", which.key);
    await checkUse(which, id);
    if (which !== upload) return;
    await go({ dataset: id });
    update(which, { reading: null });
    focusOn(byId("from-file")?.querySelector("h2"));
  };
  update(which, { problem: null });
  attempt(work, (problem) => update(which, { problem }));
}

/** A file that a study cannot judge was uploaded for nothing else, so it is not kept. */
async function checkUse(which, id) {
  const { check } = byId("uploader").dataset;
  try {
    if (check) await request(`GET ${check}${id}`);
  } catch (problem) {
    if (problem.status !== 422) throw problem;
    await request(`DELETE /v1/datasets/${id}`);
    which.key = once();
    throw problem;
  }
}

const hints = () => [...byId("hints").querySelectorAll("input")];
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function draw() {
  const { file, query, reading, problem, progress, choice } = upload;
  const parts = [
    make("p", { id: "chosen-file", className: "note" }, "Chosen: ", make("bdi", {}, file.name)),
    progress && progressBar(progress),
    problem && !hintFor(problem) && refusal(problem),
    reading && !reading.refusal && summary(reading),
    reading?.plain_warnings.length && warnings(reading),
    reading?.columns.length && columns(reading),
  ];
  morph(byId("reading"), make("div", { id: "reading" }, ...parts.filter(Boolean)));
  for (const menu of byId("reading").querySelectorAll("select")) {
    menu.value = choice?.id === menu.id ? choice.query : "as it is";
  }
  byId("reading-actions").hidden = !reading && !hintFor(problem);
  byId("use-file").disabled = Boolean(progress || choice || !reading || reading.refusal);
  byId("read-afresh").hidden = !String(query);
  byId("hints").open ||= Boolean(hintFor(problem));
  byId("hints").querySelector(".problem")?.remove();
  hintFor(problem)?.parentElement.append(refusal(problem));
}

/** The field that would mend a problem, unless the columns' menus would. */
const hintFor = (problem) => hints().find(({ name, dataset }) => name === problem?.field && !dataset.menus);

function progressBar({ share, doing }) {
  const bar = make("progress", share < 1 ? { value: share } : {});
  return make("label", { id: "progress" }, share < 1 ? "Sending…" : `${doing}…`, bar);
}

function summary({ size, classes, models, columns }) {
  const has = (...roles) => columns.some(({ role }) => roles.includes(role));
  const found = [
    `${counted(size, "case", "cases")} of ${counted(classes.length, "class", "classes")}.`,
    has("model") ? `Models: ${models.join(", ")}.` : "",
    has("probability", "logit") ? "A rule will be tailored from the probabilities." : "",
  ];
  return make("p", { id: "summary", role: "status" }, found.join(" "));
}

function refusal({ message, field }) {
  const text = field === "Content-Type" ? NO_TABLE : message.replace(PARAMETER, "").replace(/`([^`]*)`/g, "“$1”");
  return make("p", { id: "refusal", className: "problem", role: "alert" }, text);
}

function warnings(reading) {
  const items = reading.plain_warnings.map((warning) => make("li", {}, warning));
  return make("ul", { id: "warnings", className: "caution" }, ...items);
}

function columns(reading) {
  const groups = new Map(reading.columns.map((column) => [column.group ?? column.name, column]));
  const rows = [...groups].map(([name, { role, samples, choices }], number) => {
    const id = `column-${number}`;
    const options = choices.map((choice) => new Option(ROLES[choice.role], choice.query));
    return make(
      "li",
      { className: upload.problem?.field === name ? "at-fault" : "" },
      make("label", { htmlFor: id }, make("bdi", {}, name)),
      make("span", { className: "note" }, samples.join("  ·  ")),
      make("select", { id }, new Option(ROLES[role] ?? "Choose…", "as it is"), ...options),
      upload.choice?.id === id ? make("button", { type: "button", id: "apply", className: "primary" }, "Apply") : "",
    );
  });
  return make("ul", { id: "columns", ariaLabel: "How each column is read" }, ...rows);
}

const uploader = byId("uploader");

uploader?.addEventListener("change", ({ target }) => {
  if (target.type === "file") {
    choose(target.files[0]);
    // Otherwise the browser says nothing when the same file, mended, is chosen again.
    target.value = "";
  } else if (target.matches("select")) {
    // An arrow key changes a menu too, so a choice waits for its button.
    update(upload, { choice: target.selectedIndex ? { id: target.id, query: target.value } : null });
  } else readWith(target.name, target.value || null);
});

uploader?.addEventListener("click", ({ target }) => {
  if (target.id === "use-file") store();
  else if (target.id === "read-afresh") read(upload.file, "", upload.reading);
  else if (target.id === "apply") {
    byId(upload.choice.id).focus();
    read(upload.file, upload.choice.query, upload.reading);
  }
});

// A file may be dropped anywhere. Left to itself, the browser would leave the page to open it.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop")?.classList.toggle("over", type === "dragover");
    if (type === "drop" && uploader?.isConnected) choose(event.dataTransfer.files[0]);
  });
}
