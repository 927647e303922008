// The tabs beside the form. Each has controls, which stay while its view is drawn again.

import { ask, question } from "./api.js";
import { byId, counted, element, fill, select } from "./dom.js";
import { evals } from "./evals.js";
import { run } from "./run.js";

/** @import { Budget, Piece, Prompt, Values } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{name: string, number: number, values: Values, reply: string, history?: string, unticked?: Values}} Edit */
/** @typedef {{values: Values, unticked: Values, filledFrom: string, variant: string, other: string, reply: string, history?: string, stop: string, edits: Edit[]}} Draft */
/** @typedef {{prompt: Prompt, draft: Draft, settings: {tab: string, api: string}, changed: () => void, typed: () => void, refill: () => void, show: (name: string, values: Values, history: string) => void}} Context */
/** @typedef {{name: string, keepsLastView?: boolean, controls?: (context: Context) => Child[], view: (context: Context) => Promise<Child[]>}} Tab */

const APIS = [
  "openai",
  "openai-responses",
  "openai-compatible",
  "anthropic",
  "gemini",
  "deepseek",
  "mistral",
  "groq",
  "openrouter",
];
const CONTEXT_LINES = 3;

/** @param {HTMLElement} span */
function point(span) {
  document.querySelector(".pointed")?.classList.remove("pointed");
  span.classList.add("pointed");
  fill(byId("source"), element("b", {}, span.dataset.place), span.dataset.line);
}

/** @param {Piece} piece */
function pieceOf({ kind, text, isCached, isDropped, source }) {
  const span = element("span", { className: kind === "text" && isCached ? "cached" : kind }, text);
  span.classList.toggle("dropped", Boolean(isDropped));
  if (source) {
    Object.assign(span.dataset, source);
    span.onpointerenter = () => point(span);
  }
  return span;
}

/** @param {Piece[]} pieces */
function textOf(pieces) {
  const text = element("pre", { tabIndex: 0 }, pieces.map(pieceOf));
  text.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const spans = /** @type {HTMLElement[]} */ ([...text.querySelectorAll("[data-place]")]);
    const next = spans[spans.findIndex((span) => span.classList.contains("pointed")) + step];
    if (next) point(next);
    next?.scrollIntoView({ block: "nearest" });
  };
  return text;
}

/** @param {string} text */
function copyButton(text) {
  const button = element("button", { className: "quiet" }, "Copy");
  button.onclick = () =>
    navigator.clipboard.writeText(text).then(
      () => fill(button, "Copied"),
      () => fill(button, "Cannot copy"),
    );
  return button;
}

/**
 * The size as the budget counts it, with the tools, the schema and each message's overhead.
 * @param {Budget} budget
 */
function budgetText({ most, used, blocks, messages }) {
  const dropped = [blocks > 0 && counted(blocks, "block"), messages > 0 && counted(messages, "message")]
    .filter(Boolean)
    .join(" and ");
  return `${used.toLocaleString("en")} of ${counted(most, "token")}${dropped && `, ${dropped} dropped`}`;
}

/** @type {Tab} */
const messages = {
  name: "Messages",
  keepsLastView: true,
  async view(context) {
    const { messages, history, prefixTokens, hasCachePoint, tokenizer, budget, overflow } = await ask(
      "render",
      question(context),
    );
    const cards = messages.map(({ role, tokens, pieces }) => {
      const text = pieces.map((piece) => (piece.kind === "mark" || piece.isDropped ? "" : piece.text)).join("");
      const header = element(
        "header",
        {},
        element("h3", {}, role),
        element("small", {}, counted(tokens, "token"), " ", copyButton(text)),
      );
      return element("article", { className: "message" }, header, textOf(pieces));
    });
    if (history !== null) cards.splice(history, 0, element("p", { className: "slot faint" }, "The history goes here"));
    const total = messages.reduce((sum, message) => sum + message.tokens, 0);
    const prefix = `${counted(prefixTokens, "token")} ${hasCachePoint ? "up to the last cache point" : "of fixed prefix"}`;
    const keys = [
      element("span", { className: "key cached" }, prefix),
      element("span", { className: "key value" }, "values"),
    ];
    if (messages.some(({ pieces }) => pieces.some((piece) => piece.isDropped))) {
      keys.push(element("span", { className: "key dropped" }, `dropped to fit ${counted(budget?.most ?? 0, "token")}`));
    }
    if (overflow) cards.unshift(element("p", { className: "failure", role: "alert" }, overflow));
    return [
      element(
        "p",
        { className: "row faint", id: "totals" },
        `${budget ? budgetText(budget) : counted(total, "token")} (${tokenizer})`,
        keys,
      ),
      ...cards,
    ];
  },
};

/**
 * The rows, with a button in place of each stretch that is far from any change.
 * @param {HTMLElement[]} rows
 * @param {boolean[]} same
 */
function folded(rows, same) {
  const isFar = same.map((_, at) => same.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).every(Boolean));
  return rows.flatMap((row, at) => {
    if (!isFar[at]) return [row];
    if (isFar[at - 1]) return [];
    const end = isFar.indexOf(false, at);
    const hidden = rows.slice(at, end < 0 ? undefined : end);
    if (hidden.length <= CONTEXT_LINES) return hidden;
    const button = element("button", { className: "quiet" }, `Show ${counted(hidden.length, "unchanged line")}`);
    const fold = element("tr", {}, element("th", { colSpan: 2 }, button));
    button.onclick = () => fold.replaceWith(...hidden);
    return [fold];
  });
}

/** @type {Tab} */
const compare = {
  name: "Compare",
  controls({ prompt, draft, changed }) {
    const others = prompt.variants.filter((name) => name !== draft.variant);
    if (draft.other !== "git HEAD" && !others.includes(draft.other)) draft.other = others[0] ?? "git HEAD";
    const chooser = select(
      "Compare with",
      [...others, "git HEAD"].map((name) => [name, name]),
      draft.other,
      (name) => {
        draft.other = name;
        changed();
      },
    );
    return [element("label", { className: "row" }, "Compare with", chooser)];
  },
  async view(context) {
    const { prompt, draft } = context;
    const isHead = draft.other === "git HEAD";
    const { rows, tokens, standIns } = await ask("compare", {
      ...question(context),
      other: isHead ? "HEAD" : prompt.variants.indexOf(draft.other),
    });
    const changes = rows.filter((row) => !row.isSame).length;
    const names = isHead ? ["HEAD", "now"] : [draft.variant, draft.other];
    const lines = rows.map(({ left, right, isSame }) => {
      const cells = [
        element("td", { className: isSame || left === null ? "" : "removed" }, left),
        element("td", { className: isSame || right === null ? "" : "added" }, right),
      ];
      return element("tr", {}, cells);
    });
    const table = element(
      "table",
      { className: "box" },
      element(
        "tr",
        {},
        names.map((name, at) => element("th", {}, name, " ", element("small", {}, counted(tokens[at], "token")))),
      ),
      folded(
        lines,
        rows.map((row) => row.isSame),
      ),
    );
    const note =
      standIns.length > 0 &&
      element(
        "small",
        {},
        `HEAD has ${standIns.join(" and ")} with another name or type, so a stand-in is shown there.`,
      );
    return [
      element("p", { className: "faint" }, changes > 0 ? `${counted(changes, "line")} changed` : "They are the same."),
      note,
      table,
    ];
  },
};

/** @type {Tab} */
const request = {
  name: "Request",
  keepsLastView: true,
  controls({ settings, changed }) {
    const chooser = select(
      "API",
      APIS.map((api) => [api, api]),
      settings.api,
      (api) => {
        settings.api = api;
        changed();
      },
    );
    return [element("label", { className: "row" }, "API", chooser)];
  },
  async view(context) {
    const { body, standIns, lacksTurn } = await ask("body", { ...question(context), api: context.settings.api });
    const note =
      standIns.length > 0 &&
      element("small", {}, `[request] does not set ${standIns.join(" or ")}, so a stand-in is shown.`);
    const header = element("header", {}, element("h3", {}, "Body"), copyButton(body));
    const turn = lacksTurn && element("small", {}, "This prompt has no user message, so a stand-in is shown.");
    return [note, turn, element("article", { className: "message" }, header, element("pre", { id: "body" }, body))];
  },
};

/** @type {Tab} */
const reply = {
  name: "Reply",
  controls({ prompt, draft, changed, typed }) {
    if (!prompt.hasReply) return [];
    const area = element("textarea", {
      ariaLabel: "Reply",
      placeholder: "Paste a model's reply",
      value: draft.reply,
      spellcheck: false,
    });
    area.oninput = () => {
      draft.reply = area.value;
      typed();
    };
    const stop = select(
      "Why the model stopped",
      [
        ["", "unknown"],
        ["finished", "finished"],
        ["cut-off", "cut off"],
      ],
      draft.stop,
      (value) => {
        draft.stop = value;
        changed();
      },
    );
    return [area, element("label", { className: "row" }, "Why the model stopped", stop)];
  },
  async view({ prompt, draft }) {
    if (!prompt.hasReply)
      return [
        element(
          "p",
          { className: "faint" },
          "Give this prompt a reply type, with “reply” in its frontmatter, to see what a reply parses to.",
        ),
      ];
    if (!draft.reply.trim()) return [];
    const { value, repairs } = await ask("parse", { id: prompt.id, reply: draft.reply, stop: draft.stop });
    return [
      element("pre", { className: "box", id: "parsed" }, value),
      ...repairs.map((repair) => element("small", {}, `Repair: ${repair}`)),
    ];
  },
};

export const TABS = [messages, compare, request, reply, run, evals];
