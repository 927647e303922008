// One prompt: its form on the left, and its tabs on the right.

import { ask, causeOf } from "./api.js";
import { byId, element, fill, keepingFocus, select } from "./dom.js";
import { fitted, form } from "./form.js";
import { TABS } from "./tabs.js";

/** @import { Prompt } from "./api.js" */
/** @import { Context, Draft } from "./tabs.js" */

const SAMPLE = "(sample)";
const TYPED = "(typed)";
const settings = { tab: TABS[0].name, api: "openai" };
/** @type {Map<string, Draft>} */
const drafts = new Map();
/** What each part was last drawn from. One that is unchanged is left alone, and so keeps its focus. */
const drawn = { form: "", toolbar: "", view: "" };
let context = /** @type {Context | null} */ (null);
let isAsking = false;
let isWanted = false;

/**
 * @param {Prompt} prompt
 * @param {Draft} draft
 * @param {string} name An example's, or `SAMPLE`.
 */
function fillFrom(prompt, draft, name) {
  const example = prompt.examples.find((each) => each.name === name);
  Object.assign(draft, { values: structuredClone(example?.values ?? prompt.sample), filledFrom: example ? name : SAMPLE, reply: example?.reply ?? draft.reply });
}

/**
 * What was typed for the prompt, in this page or an earlier one, made to fit its variables as they are now.
 * @param {Prompt} prompt
 * @param {string} key
 */
function draftOf(prompt, key) {
  const blank = { values: {}, filledFrom: prompt.examples[0]?.name ?? SAMPLE, variant: "", other: "", reply: "", stop: "" };
  /** @type {Draft} */
  const draft = drafts.get(key) ?? { ...blank, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  drafts.set(key, draft);
  const values = draft.values;
  if (draft.filledFrom !== TYPED) fillFrom(prompt, draft, draft.filledFrom);
  for (const { name, type } of prompt.fields) {
    const isNew = draft.filledFrom === TYPED && !(name in draft.values);
    const value = fitted(type, isNew ? prompt.sample[name] : draft.values[name]);
    // The form's controls hold these objects, so one is replaced only if it differs.
    if (JSON.stringify(value) !== JSON.stringify(values[name])) values[name] = value;
  }
  draft.values = values;
  if (!prompt.variants.includes(draft.variant)) draft.variant = prompt.variants[0] ?? "";
  return draft;
}

/**
 * @param {Prompt} prompt
 * @param {string} folder The set's, since another may be served at this address later.
 */
export function showPrompt(prompt, folder) {
  const key = `${folder}#${prompt.id}`;
  const draft = draftOf(prompt, key);
  const changed = () => {
    try {
      localStorage.setItem(key, JSON.stringify(draft));
    } catch {
      // The browser's store is full. The values still last as long as this page.
    }
    void showView();
  };
  const typed = () => {
    /** @type {HTMLSelectElement} */ (byId("filled-from")).value = draft.filledFrom = TYPED;
    changed();
  };
  const own = { prompt, draft, settings, changed, typed };
  context = own;
  const [formBasis, toolbarBasis] = [[key, prompt.fields, prompt.examples], [key, prompt.variants, prompt.hasReply]].map((basis) => JSON.stringify(basis));
  keepingFocus(() => {
    if (formBasis !== drawn.form) showForm(own, () => showPrompt(prompt, folder));
    if (formBasis !== drawn.form || toolbarBasis !== drawn.toolbar) showToolbar(own);
  });
  [drawn.form, drawn.toolbar] = [formBasis, toolbarBasis];
  void showView();
}

/**
 * @param {Context} own
 * @param {() => void} again
 */
function showForm({ prompt, draft, changed, typed }, again) {
  const names = [...prompt.examples.map((example) => example.name), SAMPLE, TYPED];
  const source = select("Fill from", names.map((name) => [name, name]), draft.filledFrom, (name) => {
    // A look at an example must not cost what was typed.
    if (draft.filledFrom === TYPED) draft.setAside = structuredClone({ values: draft.values, reply: draft.reply });
    if (name === TYPED) Object.assign(draft, structuredClone(draft.setAside));
    draft.filledFrom = name;
    drawn.form = "";
    again();
    changed();
  });
  source.id = "filled-from";
  source.options[names.length - 1].hidden = !draft.setAside;
  const fields = form(prompt.fields, draft.values, "", typed);
  const name = element("input", { ariaLabel: "Name of the new example", placeholder: "Name" });
  const status = element("output", { className: "faint" });
  const save = element("form", { className: "row save" }, name, element("button", {}, "Save as example"), status);
  save.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const file = await ask("save", { id: prompt.id, name: name.value, values: draft.values, reply: prompt.hasReply ? draft.reply : "" });
      draft.filledFrom = name.value.trim();
      changed();
      fill(byId("source"), `Saved in ${file}`);
    } catch (error) {
      fill(status, element("span", { className: "error" }, causeOf(error)));
    }
  };
  const none = prompt.fields.length === 0 && element("p", { className: "faint" }, "This prompt has no variables.");
  byId("panes").classList.toggle("bare", prompt.fields.length === 0);
  fill(byId("values"), element("div", { className: "row" }, element("h3", {}, "Values"), source), none || fields, save);
}

/** @param {Context} own */
function showToolbar(own) {
  const { prompt, draft, changed } = own;
  const tabs = TABS.map(({ name }, at) => {
    const isChosen = name === settings.tab;
    const tab = element("button", { role: "tab", ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 }, name);
    tab.onclick = () => {
      settings.tab = name;
      showToolbar(own);
      byId("toolbar").querySelectorAll("button")[at].focus();
      void showView();
    };
    tab.onkeydown = (event) => {
      const step = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[event.key];
      if (step) tabs[(at + step) % TABS.length].click();
    };
    return tab;
  });
  const showControls = () => fill(byId("controls"), TABS.find((tab) => tab.name === settings.tab)?.controls?.(own));
  const variants = select("Edition and model", prompt.variants.map((name) => [name, name]), draft.variant, (name) => {
    draft.variant = name;
    showControls();
    changed();
  });
  fill(byId("toolbar"), element("div", { role: "tablist" }, tabs), prompt.variants.length > 1 && variants);
  showControls();
}

/** Draws the chosen tab. Keystrokes that come while the server is busy lead to one more request, not one each. */
async function showView() {
  isWanted = true;
  while (isWanted && !isAsking && context) {
    [isWanted, isAsking] = [false, true];
    const view = byId("view");
    const basis = `${context.prompt.id} ${settings.tab} ${settings.api}`;
    const chosen = TABS.find((tab) => tab.name === settings.tab);
    try {
      fill(view, await chosen?.view(context));
      view.classList.remove("outdated");
    } catch (error) {
      // The last good view stays below the cause, so that the page does not jump while a value is half typed.
      const kept = chosen?.keepsLastView && basis === drawn.view ? [...view.querySelectorAll(":scope > :not(.failure)")] : [];
      fill(view, element("pre", { className: "failure", role: "alert" }, causeOf(error)), kept);
      view.classList.add("outdated");
    }
    if (basis !== drawn.view) view.scrollTop = 0;
    [drawn.view, isAsking] = [basis, false];
  }
}
