// Keeps the form, the URL and the panels in step. All answers come from the library, in worker.js.
"use strict";

const PAUSE_IN_TYPING_MS = 120;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (byId("form"));
const workerUrl = URL.createObjectURL(new Blob([byId("worker").textContent || ""]));
const compiled = WebAssembly.compile(
  Uint8Array.from(atob(byId("library").textContent || ""), (byte) => byte.charCodeAt(0)));

/** @type {Worker | undefined} */
let worker;
let timer = 0;

/**
 * Starts a call of the library, in place of any that is running.
 * @param {"list" | "run"} entry
 * @param {Record<string, string>} fields
 * @param {(panel: string, text: string) => void} receive
 */
async function call(entry, fields, receive) {
  const module = await compiled;
  if (worker) worker.terminate();
  const own = worker = new Worker(workerUrl);
  own.onmessage = ({ data: [panel, text] }) => own === worker && receive(panel, text);
  own.postMessage([module, entry, fields]);
}

/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (
  form.querySelector(`[name="${name}"]:enabled`));

function showFieldsOfKind() {
  for (const group of form.querySelectorAll("fieldset"))
    group.hidden = group.disabled = group.name !== control("kind").value;
}

/** @returns {Record<string, string>} */
function readForm() {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
}

/** @param {Record<string, string>} panels */
function draw(panels) {
  for (const panel of document.querySelectorAll("pre"))
    panel.hidden = !(panel.textContent = panels[panel.id] || "");
  const svg = panels.picture && new DOMParser().parseFromString(panels.picture, "image/svg+xml");
  byId("picture").replaceChildren(svg ? svg.documentElement : "");
  byId("answers").hidden = !panels.report;
  byId("apply").hidden = !panels.patched;
  byId("apply").onclick = () => {
    control("source").value = panels.patched;
    edited();
  };
}

function analyse() {
  /** @type {Record<string, string>} */
  const panels = {};
  call("run", readForm(), (panel, text) => {
    panels[panel] = (panels[panel] || "") + text;
    draw(panels);
    if (panel === "done") byId("output").setAttribute("aria-busy", "false");
  });
}

/** @param {() => void} action */
function restart(action) {
  if (worker) worker.terminate();
  worker = undefined;
  byId("output").setAttribute("aria-busy", "true");
  byId("apply").hidden = true;
  clearTimeout(timer);
  timer = setTimeout(action, PAUSE_IN_TYPING_MS);
}

function edited() {
  showFieldsOfKind();
  restart(() => {
    history.replaceState(null, "", `#${new URLSearchParams(readForm())}`);
    analyse();
  });
}

/**
 * A link may name what a menu lacks, such as a card. The library judges it.
 * @param {HTMLElement} field
 * @param {string} value
 */
function offer(field, value) {
  if (field instanceof HTMLSelectElement && ![...field.options].some((o) => o.value === value))
    field.add(new Option(value));
}

function followUrl() {
  const state = new URLSearchParams(location.hash.slice(1));
  form.reset();
  control("kind").value = state.get("kind") === "kernel" ? "kernel" : "expression";
  showFieldsOfKind();
  for (const name of Object.keys(readForm())) {
    const value = state.get(name);
    if (value === null || name === "kind") continue;
    offer(control(name), value);
    control(name).value = value;
  }
  restart(analyse);
}

call("list", {}, (menu, choice) => {
  if (menu === "error") return draw({ error: choice });
  if (menu !== "done") {
    const isDefault = choice === byId(menu).dataset.default;
    return byId(menu).append(new Option(choice, choice, isDefault, isDefault));
  }
  form.oninput = edited;
  window.onhashchange = followUrl;
  return followUrl();
});
