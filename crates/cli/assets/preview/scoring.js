// The button that scores the current wording. It says what that will cost before it calls anything.

import { ask, causeOf, question, watch } from "./api.js";
import { counted, element, fill } from "./dom.js";

/** @import { Context } from "./tabs.js" */

/** It is made once, so that its progress outlasts a change of tab. */
const row = element("div", { className: "row", id: "scoring" });
let isBusy = false;

/**
 * @param {string} text
 * @param {() => unknown} action
 */
function button(text, action) {
  return element("button", { type: "button", onclick: () => void action() }, text);
}

/**
 * @param {Context} context
 * @param {string | null | undefined} error
 */
function offer(context, error = "") {
  const estimate = async () => {
    const { fewest, most, hasBaseline } = await ask("cost", question(context));
    if (most === 0) return offer(context, "Every case is recorded already.");
    const calls = `${fewest === most ? "" : `${fewest.toLocaleString("en")} to `}${counted(most, "call")}`;
    const note = `This takes ${calls}${hasBaseline ? ", with any that git HEAD lacks" : ""}.`;
    fill(
      row,
      note,
      button("Start", () => score(context)),
      button("Cancel", () => offer(context)),
    );
  };
  const start = button("Score this wording", () => estimate().catch((cause) => offer(context, causeOf(cause))));
  fill(row, start, error && element("span", { className: "faint", role: "status" }, error));
}

/** @param {Context} context */
async function score(context) {
  const bar = element("progress", { ariaLabel: "Cases scored" });
  /** @type {string | null | undefined} */
  let outcome;
  isBusy = true;
  fill(row, bar);
  try {
    const { job } = await ask("score", question(context));
    const stop = () => {
      outcome = "Stopped. What was answered is kept.";
      return ask("stop", { job });
    };
    row.append(button("Stop", stop));
    await watch(job, ({ done, total, isOver, error }) => {
      if (total) Object.assign(bar, { max: total, value: done });
      outcome ??= error;
      return !isOver && !outcome;
    });
  } catch (error) {
    outcome = causeOf(error);
  }
  isBusy = false;
  offer(latest ?? context, outcome);
  context.changed();
}

/** @type {Context | undefined} */
let latest;

/** @param {Context} context */
export function scoring(context) {
  latest = context;
  if (!isBusy) offer(context);
  return context.prompt.canRun ? [row] : [];
}
