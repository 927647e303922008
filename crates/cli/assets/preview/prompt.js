// One prompt: its form on the left, and its tabs on the right.

import { ask, causeOf } from "./api.js";
import { byId, element, fill, keepingFocus, select } from "./dom.js";
import { fitted, form } from "./form.js";
import { load, onSavedElsewhere, save } from "./store.js";
import { TABS } from "./tabs.js";

/** @import { Prompt, Values } from "./api.js" */
/** @import { Context, Draft } from "./tabs.js" */

const SAMPLE = "(sample)";
const MOST_EDITS = 5;
const settings = { tab: TABS[0].name, api: "openai" };
/** @type {Map<string, Draft>} */
const drafts = new Map();
/** What each part was last drawn from. One that is unchanged is left alone, and so keeps its focus. */
const drawn = { form: "", toolbar: "", view: "" };
let context = /** @type {Context | null} */ (null);
/** It outlasts the redrawing that the saved file causes, and ends with the next change. */
let savedNote = "";
let isAsking = false;
let isWanted = false;

/**
 * The values and the reply that the form is filled from, before they are made to fit.
 * @param {Prompt} prompt
 * @param {Draft} draft
 * @returns {{name: string, values: Values, reply?: string | null, history?: string | null}}
 */
function sourceOf(prompt, { filledFrom, edits, values, reply, history }) {
  const edit = edits.find((each) => each.name === filledFrom);
  if (edit) return { ...edit, values: { ...prompt.sample, ...edit.values } };
  const example = prompt.examples.find((each) => each.name === filledFrom);
  if (example) return example;
  // An error in the file hides the example for now.
  if (prompt.hasBrokenExamples && filledFrom !== SAMPLE)
    return { name: filledFrom, values: { ...prompt.sample, ...values }, reply, history };
  return { name: SAMPLE, values: prompt.sample };
}

/**
 * Keeps the form as what was typed. A change to an example or the sample starts a new entry, so that it replaces
 * no earlier one. A field that only had to fit a new type keeps its earlier value, in case that is undone.
 * @param {Prompt} prompt
 * @param {Draft} draft
 */
function keepTyped(prompt, draft) {
  const values = structuredClone(sourceOf(prompt, draft).values);
  for (const { name, type } of prompt.fields) {
    // What an example leaves out is recorded too, or it would pass for a new variable and get the sample's value.
    const isKept = Object.hasOwn(values, name) && isSame(fitted(type, values[name]), draft.values[name]);
    if (!isKept) values[name] = structuredClone(draft.values[name]);
  }
  const current = draft.edits.find((each) => each.name === draft.filledFrom);
  const number = current?.number ?? Math.max(0, ...draft.edits.map((each) => each.number)) + 1;
  draft.filledFrom = number === 1 ? "(typed)" : `(typed ${number})`;
  const others = draft.edits.filter((each) => each !== current);
  draft.edits = [
    ...others,
    {
      name: draft.filledFrom,
      number,
      values,
      reply: draft.reply,
      history: draft.history,
      unticked: { ...draft.unticked },
    },
  ].slice(-MOST_EDITS);
}

/**
 * @param {unknown} a
 * @param {unknown} b
 */
function isSame(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

/**
 * Fetches what was typed for a prompt in an earlier page.
 * @param {string} folder
 * @param {string} id
 */
export async function loadDraft(folder, id) {
  const key = `${folder}#${id}`;
  const stored = drafts.has(key) ? undefined : await load(key).catch(() => undefined);
  // Tabs share their entries, but each comes back to its own after a reload.
  if (stored && !drafts.has(key))
    drafts.set(key, { ...stored, filledFrom: sessionStorage.getItem(key) ?? stored.filledFrom });
}

/**
 * What was typed for the prompt, made to fit its variables as they are now.
 * @param {Prompt} prompt
 * @param {string} key
 */
function draftOf(prompt, key) {
  const blank = {
    values: {},
    unticked: {},
    filledFrom: prompt.examples[0]?.name ?? SAMPLE,
    variant: "",
    other: "",
    reply: "",
    stop: "",
    edits: [],
  };
  /** @type {Draft} */
  const draft = drafts.get(key) ?? blank;
  drafts.set(key, draft);
  const source = sourceOf(prompt, draft);
  [draft.filledFrom, draft.reply, draft.history] = [source.name, source.reply ?? "", source.history ?? ""];
  sessionStorage.setItem(key, draft.filledFrom);
  for (const { name, type } of prompt.fields) {
    const value = fitted(type, source.values[name]);
    // The form's controls hold these objects, so one is replaced only if it differs.
    if (!isSame(value, draft.values[name])) draft.values[name] = value;
  }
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
    sessionStorage.setItem(key, draft.filledFrom);
    save(key, draft).catch((error) =>
      fill(byId("saved"), `The browser cannot keep these values past this page: ${causeOf(error)}`),
    );
    savedNote = "";
    fill(byId("saved"));
    void showView();
  };
  const typed = () => {
    keepTyped(prompt, draft);
    showSources(prompt, draft);
    changed();
  };
  const refill = () => {
    drawn.form = "";
    showPrompt(prompt, folder);
  };
  /** @type {Context["show"]} */
  const show = (name, values, history) => {
    const isExample = prompt.examples.some((each) => each.name === name);
    // A row of a data set is no example, so it joins what has been typed.
    if (!isExample) {
      const number = Math.max(0, ...draft.edits.map((each) => each.number)) + 1;
      const others = draft.edits.filter((each) => each.name !== name);
      draft.edits = [...others, { name, number, values, reply: "", history }].slice(-MOST_EDITS);
    }
    [draft.filledFrom, draft.unticked] = [name, {}];
    refill();
    changed();
  };
  const isJustSaved =
    context?.draft === draft && !context.prompt.examples.some(({ name }) => name === draft.filledFrom);
  if (!isJustSaved) savedNote = "";
  const own = { prompt, draft, settings, changed, typed, refill, show };
  context = own;
  const [formBasis, toolbarBasis] = [
    [key, prompt.fields, prompt.examples, prompt.hasBrokenExamples, prompt.hasCompiled],
    [key, prompt.variants, prompt.hasReply],
  ].map((basis) => JSON.stringify(basis));
  keepingFocus(() => {
    if (formBasis !== drawn.form) showForm(own);
    if (formBasis !== drawn.form || toolbarBasis !== drawn.toolbar) showToolbar(own);
  });
  [drawn.form, drawn.toolbar] = [formBasis, toolbarBasis];
  // The files have changed, so what the last save said may be untrue now.
  fill(byId("saved"), savedNote);
  void showView();
}

/** @param {Context} own */
function showForm({ prompt, draft, changed, typed, refill }) {
  const source = select("Fill from", [], "", (name) => {
    draft.filledFrom = name;
    draft.unticked = { ...draft.edits.find((each) => each.name === name)?.unticked };
    refill();
    changed();
  });
  source.id = "filled-from";
  const fields = form(prompt.fields, draft.values, "", typed, draft.unticked);
  const name = element("input", { ariaLabel: "Name of the new example", placeholder: "Name" });
  const status = element("output", { id: "saved", className: "faint" });
  name.oninput = () => fill(status);
  const saver = element("form", { className: "row save" }, name, element("button", {}, "Save as example"), status);
  saver.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const file = await ask("save", {
        id: prompt.id,
        name: name.value,
        values: draft.values,
        history: draft.history,
        reply: prompt.hasReply ? draft.reply : "",
      });
      draft.filledFrom = name.value.trim();
      changed();
      savedNote = `Saved in ${file}`;
      fill(byId("saved"), savedNote);
    } catch (error) {
      fill(status, element("span", { className: "error" }, causeOf(error)));
    }
  };
  const why = prompt.hasCompiled ? "This prompt has no variables." : "The form appears once the prompt compiles.";
  const none = prompt.fields.length === 0 && element("p", { className: "faint" }, why);
  byId("panes").classList.toggle("bare", prompt.fields.length === 0);
  fill(
    byId("values"),
    element("div", { className: "row" }, element("h3", {}, "Values"), source),
    none || fields,
    saver,
  );
  showSources(prompt, draft);
}

/**
 * What the form can be filled from.
 * @param {Prompt} prompt
 * @param {Draft} draft
 */
function showSources(prompt, draft) {
  const names = new Set([
    ...prompt.examples.map((each) => each.name),
    SAMPLE,
    ...draft.edits.map((each) => each.name),
    draft.filledFrom,
  ]);
  fill(
    byId("filled-from"),
    [...names].map((name) => element("option", { value: name, selected: name === draft.filledFrom }, name)),
  );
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
  const variants = select(
    "Edition and model",
    prompt.variants.map((name) => [name, name]),
    draft.variant,
    (name) => {
      draft.variant = name;
      showControls();
      changed();
    },
  );
  fill(byId("toolbar"), element("div", { role: "tablist" }, tabs), prompt.variants.length > 1 && variants);
  showControls();
}

// Tabs share what was typed. One that kept its own list would write that over the others' entries.
onSavedElsewhere((key, { edits }) => {
  const draft = drafts.get(key);
  if (!draft) return;
  const [mine, theirs] = [draft.edits, edits].map((list) => list.find((each) => each.name === draft.filledFrom));
  // The entry in this tab's form stays, though newer ones have pushed it out.
  draft.edits = mine && !theirs ? [mine, ...edits] : edits;
  if (context?.draft !== draft) return;
  if (theirs && !isSame(mine, theirs)) context.refill();
  else showSources(context.prompt, draft);
});

// A commit changes no file of the set, so `HEAD` is read again when the user comes back.
window.onfocus = () => {
  if (settings.tab === "Compare" && context?.draft.other === "git HEAD") void showView();
};

/**
 * The form holds only values of the right type, so it cannot show a faulty example as it is written.
 * @param {Context} own
 */
function misfitNote({ prompt, draft }) {
  const isMisfit = prompt.examples.some((each) => each.name === draft.filledFrom && !each.fits);
  const note = `The example “${draft.filledFrom}” has missing or wrong values, so the form's stand-ins are shown.`;
  return isMisfit && element("p", { className: "error", id: "misfit" }, note);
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
      const parts = await chosen?.view(context);
      fill(view, misfitNote(context), parts);
      view.classList.remove("outdated");
    } catch (error) {
      // The last good view stays below the cause, so that the page does not jump while a value is half typed.
      const kept =
        chosen?.keepsLastView && basis === drawn.view ? [...view.querySelectorAll(":scope > :not(.failure)")] : [];
      fill(view, element("pre", { className: "failure", role: "alert" }, causeOf(error)), kept);
      view.classList.add("outdated");
      for (const button of view.querySelectorAll("button")) button.disabled = true;
    }
    if (basis !== drawn.view) view.scrollTop = 0;
    [drawn.view, isAsking] = [basis, false];
  }
}
