// The Evals tab: recorded scores as a plot, and the cases on which two wordings differ.

import { ask } from "./api.js";
import { counted, element, select } from "./dom.js";
import { scoring } from "./scoring.js";

/** @import { Answer, Changed, Failure, Scored } from "./api.js" */
/** @import { Context, Tab } from "./tabs.js" */

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** The two rows that are compared, by label. The server picks the first two where it has no such rows. */
const pair = { new: "", old: "" };

/**
 * @param {string} className
 * @param {number} from
 * @param {number} to
 */
function placed(className, from, to = from, text = "") {
  const span = element("span", { className }, text);
  Object.assign(span.style, { left: `${from * 100}%`, right: `${100 - to * 100}%` });
  return span;
}

/** @param {Scored} row */
function plotted({ label, score, interval: [low, high], scored }) {
  const figures = `${score.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  const track = element(
    "div",
    { className: "track", role: "img", ariaLabel: `${label}: ${figures}` },
    TICKS.map((tick) => placed("tick", tick)),
    placed("interval", low, high),
    placed("point", score),
  );
  return [
    element("span", {}, label),
    track,
    element("span", {}, figures, " ", element("small", {}, counted(scored, "case"))),
  ];
}

/**
 * @param {Answer} answer
 * @param {boolean} isBetter
 */
function cell({ said, cause }, isBetter) {
  return element(
    "td",
    { className: isBetter ? "added" : "removed" },
    said,
    cause && element("small", {}, `\n${cause}`),
  );
}

/** @param {Changed} changed */
function rowsOf({ name, values, isFixed, old, new: now }) {
  const title = element(
    "th",
    { colSpan: 2 },
    `${isFixed ? "Fixed" : "Broken"}: ${name} `,
    element("small", {}, values.slice(0, 300)),
  );
  return [element("tr", {}, title), element("tr", {}, cell(old, !isFixed), cell(now, isFixed))];
}

/**
 * A failing case with its run. A click on its name puts it in the form.
 * @param {Context} context
 * @param {Failure} failure
 */
function failureOf({ show }, { name, cause, rounds, values, history }) {
  const open = element("button", { className: "quiet", title: "Put this case in the form" }, name);
  open.onclick = () => show(name, values, history ?? "");
  const run = rounds.flatMap(({ said, results }) => [
    element("pre", {}, said),
    ...results.map((result) => element("pre", { className: "result faint" }, result)),
  ]);
  const header = element("header", {}, open, element("small", {}, cause));
  return element("article", { className: "message failed" }, header, run);
}

/** @type {Tab} */
export const evals = {
  name: "Evals",
  controls: scoring,
  async view(context) {
    const { prompt, draft, changed } = context;
    const { cases, failures, rows, missing, compared } = await ask("evals", {
      id: prompt.id,
      variant: prompt.variants.indexOf(draft.variant),
      ...pair,
    });
    const notes = missing.map((text) => element("p", { className: "notice warning missing" }, text));
    if (cases === 0)
      return [
        element(
          "p",
          { className: "faint" },
          "Give an example an “expect”, or save a run as a case, to see this prompt's score.",
        ),
      ];
    if (rows.length === 0)
      return [
        element(
          "p",
          { className: "faint" },
          `This wording has no recordings for its ${counted(cases, "case")}. Score it to make them.`,
        ),
      ];
    const axis = element(
      "div",
      { className: "track axis", ariaHidden: "true" },
      TICKS.map((tick) => placed("figure", tick, tick, String(tick))),
    );
    const plot = element(
      "div",
      { id: "plot" },
      rows.flatMap(plotted),
      element("span"),
      axis,
      element("small", {}, "score, with 95% interval"),
    );
    const failing =
      failures.length > 0
        ? [
            element("h3", {}, counted(failures.length, "failing case")),
            ...failures.map((each) => failureOf(context, each)),
          ]
        : [];
    if (!compared) return [...notes, plot, ...failing];
    /** @param {"new" | "old"} side */
    const chooser = (side) =>
      select(
        side === "new" ? "Compare" : "Baseline",
        rows.map(({ label }) => [label, label]),
        compared[side],
        (label) => {
          Object.assign(pair, { new: compared.new, old: compared.old, [side]: label });
          changed();
        },
      );
    const head = element("tr", {}, element("th", {}, compared.old), element("th", {}, compared.new));
    return [
      ...notes,
      plot,
      element("div", { className: "row" }, "Compare", chooser("new"), "with", chooser("old")),
      element("p", { id: "verdict" }, compared.verdict),
      compared.changed.length > 0 && element("table", { className: "box" }, head, compared.changed.flatMap(rowsOf)),
      compared.hidden > 0 &&
        element("small", {}, `And ${compared.hidden} more. promptc eval --format json lists them all.`),
      ...failing,
    ];
  },
};
