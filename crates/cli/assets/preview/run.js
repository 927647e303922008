// The Run tab: a conversation with the model, in which the author types the next message or a tool's result.

import { ask, causeOf, question, watch } from "./api.js";
import { element, fill } from "./dom.js";

/** @import { Progress } from "./api.js" */
/** @import { Context, Tab } from "./tabs.js" */
/** @typedef {Progress & {role: string}} Card */
/**
 * `asked` is the form as it was when Run was pressed, and `messages` is all that has been said since.
 * @typedef {{asked: object, messages: object[], cards: Card[], signature?: string, job?: number, isBusy: boolean, isStopped?: boolean}} Run
 */

/**
 * By the prompt's id. They are kept here, so that a reply outlasts a change of tab.
 * @type {Map<string, Run>}
 */
const runs = new Map();
let shownId = "";

/**
 * @param {Card} card
 * @param {boolean} isLast
 */
function cardOf({ role, text, reasoning, repairs, summary, error }, isLast) {
  const note = role === "assistant" && !error && (summary ?? "Waiting for the model…");
  return element(
    "article",
    { className: "message" },
    element("header", {}, element("h3", {}, role), note && element("small", isLast ? { id: "usage" } : {}, note)),
    reasoning && element("pre", { className: "reasoning faint", ariaLabel: "Reasoning" }, reasoning),
    element("pre", isLast ? { id: "said" } : {}, text),
    (repairs ?? []).map((repair) => element("small", { className: "repair" }, `Repair: ${repair}`)),
    error && element("pre", { className: "failure", role: "alert" }, error),
  );
}

/**
 * Sends all that `run` has so far, and shows the reply as it arrives.
 * @param {Context} context
 * @param {Run} run
 */
async function send(context, run) {
  /** @type {Card} */
  const card = { role: "assistant" };
  run.cards.push(card);
  [run.isBusy, run.isStopped] = [true, false];
  draw(context);
  try {
    const { job, signature } = await ask("run", { ...run.asked, run: run.messages });
    [run.job, run.signature] = [job, run.signature ?? signature];
    context.changed();
    await watch(job, (progress) => {
      Object.assign(card, progress);
      drawCards(context, run);
      return progress.summary === undefined && !progress.error && !run.isStopped;
    });
    run.messages.push(...(card.messages ?? []));
    if (card.summary === undefined) card.error ??= "Stopped.";
  } catch (error) {
    card.error = causeOf(error);
  }
  run.isBusy = false;
  draw(context);
}

/**
 * The box for the next message, or one for each result that the model is waiting for.
 * @param {Context} context
 * @param {Run} run
 */
function nextForm(context, run) {
  const { calls = [], error } = run.cards[run.cards.length - 1];
  const labels = error ? [] : calls.length > 0 ? calls.map(({ name }) => `Result of ${name}`) : ["Next message"];
  const areas = labels.map((label) => element("textarea", { ariaLabel: label, placeholder: label }));
  const form = element("form", { className: "next" }, areas, element("button", {}, error ? "Try again" : "Send"));
  form.onsubmit = (event) => {
    event.preventDefault();
    areas.forEach(({ value }, at) => {
      const role = calls.length > 0 ? "tool" : "user";
      run.messages.push({ role, content: value, tool_result: calls[at] });
      run.cards.push({ role, text: value });
    });
    void send(context, run);
  };
  return form;
}

/** @param {Run} run */
function saveForm(run) {
  const name = element("input", { ariaLabel: "Name of the new case", placeholder: "Name" });
  const status = element("output", { id: "case-saved", className: "faint" });
  const form = element("form", { className: "row" }, name, element("button", {}, "Save as case"), status);
  form.onsubmit = (event) => {
    event.preventDefault();
    ask("save", { ...run.asked, name: name.value, run: run.messages }).then(
      (file) => fill(status, `Saved in ${file}`),
      (error) => fill(status, element("span", { className: "error" }, causeOf(error))),
    );
  };
  return form;
}

/**
 * @param {Context} context
 * @param {Run} run
 */
function drawCards({ prompt }, run) {
  const pane = shownId === prompt.id && document.getElementById("run");
  if (!pane) return;
  // The pane follows the reply, unless the author has scrolled up to read.
  const [top, isAtEnd] = [pane.scrollTop, pane.scrollHeight - pane.scrollTop - pane.clientHeight < 20];
  fill(
    pane,
    run.cards.map((card, at) => cardOf(card, at === run.cards.length - 1)),
  );
  pane.scrollTop = isAtEnd ? pane.scrollHeight : top;
}

const actions = element("div", { className: "row" });
const after = element("div", { id: "after-run" });

/** @param {Context} context */
function draw(context) {
  if (shownId !== context.prompt.id) return;
  const run = runs.get(shownId);
  const start = element("button", { type: "button", disabled: Boolean(run?.isBusy) }, "Run");
  start.onclick = (event) => {
    // The second click of a double one may come after a quick reply has ended.
    if (event.detail > 1) return;
    /** @type {Run} */
    const fresh = { asked: structuredClone(question(context)), messages: [], cards: [], isBusy: true };
    runs.set(context.prompt.id, fresh);
    void send(context, fresh);
  };
  const stop = element("button", { type: "button" }, "Stop");
  stop.onclick = () => {
    if (run?.job === undefined) return;
    run.isStopped = true;
    void ask("stop", { job: run.job });
  };
  fill(actions, start, run?.isBusy && stop);
  const last = run && !run.isBusy && run.cards[run.cards.length - 1];
  fill(after, last && [nextForm(context, run), last.calls?.length === 0 && saveForm(run)]);
  if (run) drawCards(context, run);
}

/** @type {Tab} */
export const run = {
  name: "Run",
  controls(context) {
    if (!context.prompt.canRun) return [];
    shownId = context.prompt.id;
    // The pane is in the page only once this has returned.
    queueMicrotask(() => draw(context));
    return [actions, element("div", { id: "run", ariaLive: "polite" }), after];
  },
  async view(context) {
    const sent = runs.get(context.prompt.id)?.signature;
    const isOld = sent !== undefined && sent !== (await ask("signature", question(context)).catch(() => ""));
    document.getElementById("run")?.classList.toggle("old", isOld);
    const advice =
      "To send this prompt to a model, start promptc preview with --api, and --url for a server of your own.";
    return [
      isOld &&
        element(
          "p",
          { className: "notice warning", id: "old-reply" },
          "The prompt or its values have changed since this reply.",
        ),
      !context.prompt.canRun && element("p", { className: "faint" }, advice),
    ];
  },
};
