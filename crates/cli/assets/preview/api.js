// What the server sends, and how to ask for it.

/** @import { Context } from "./tabs.js" */
/** @typedef {{isError: boolean, text: string}} Problem */
/** @typedef {{id: string, description: string | null, names: string[], problems: number[]}} Entry */
/**
 * @typedef {{nodes: {name: string, note: string, x: number, y: number, width: number, height: number}[],
 *   edges: {label: string, x: number, y: number, points: [number, number][]}[]}} Drawing
 */
/** @typedef {{version: string, name: string, folder: string, prompts: Entry[], graphs: Entry[], problems: Problem[]}} PromptSet */
/**
 * @typedef {{name: string} & ({kind: "text" | "number" | "flag" | "json"} | {kind: "choice", inner: string[]}
 *   | {kind: "optional" | "list" | "map", inner: Type} | {kind: "struct", inner: Field[]})} Type
 */
/** @typedef {{name: string, description: string | null, default: string | null, initial: unknown, type: Type}} Field */
/** @typedef {Record<string, unknown>} Values */
/**
 * @typedef {{id: string, file: string, struct: string, description: string | null, hasCompiled: boolean, isStale: boolean, fields: Field[],
 *   variants: string[], examples: {name: string, values: Values, fits: boolean, reply: string | null, history: string | null}[], hasBrokenExamples: boolean,
 *   sample: Values, hasReply: boolean, canRun: boolean}} Prompt
 */
/** @typedef {{kind: "text" | "value" | "mark", text: string, isCached?: boolean, isDropped?: boolean, source?: {place: string, line: string}}} Piece */
/**
 * @typedef {{messages: {role: string, tokens: number, pieces: Piece[]}[], history: number | null, budget: Budget | null, overflow: string | null, prefixTokens: number,
 *   hasCachePoint: boolean, tokenizer: string}} Rendering
 */
/** @typedef {{most: number, used: number, blocks: number, messages: number}} Budget */
/** @typedef {{label: string, score: number, interval: [number, number], scored: number}} Scored */
/** @typedef {{said: string, cause: string}} Answer */
/** @typedef {{name: string, cause: string, rounds: {said: string, results: string[]}[], values: Values, history: string | null}} Failure */
/**
 * How far a job has got. A run has the first keys, and the scoring of a wording has the last.
 * @typedef {{text?: string, reasoning?: string, repairs?: string[], summary?: string, calls?: {id: string, name: string}[], messages?: object[],
 *   error?: string | null, done?: number, total?: number, isOver?: boolean}} Progress
 */
/** @typedef {{name: string, values: string, isFixed: boolean, old: Answer, new: Answer}} Changed */
/**
 * @typedef {{version: string, set: PromptSet, prompt: Prompt, render: Rendering, save: string, search: string[], graph: Drawing,
 *   compare: {rows: {left: string | null, right: string | null, isSame: boolean}[], tokens: number[], standIns: string[]},
 *   body: {body: string, standIns: string[], lacksTurn: boolean}, parse: {value: string, repairs: string[]},
 *   evals: {cases: number, failures: Failure[], rows: Scored[], missing: string[], compared: {new: string, old: string, verdict: string, changed: Changed[], hidden: number} | null},
 *   run: {job: number, signature: string}, signature: string, progress: Progress, stop: Progress,
 *   cost: {fewest: number, most: number, hasBaseline: boolean}, score: {job: number}}} Answers
 */

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {object} question
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, question = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(question) });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response.json();
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * The prompt and the values that the form has.
 * @param {Context} context
 */
export function question({ prompt, draft }) {
  return {
    id: prompt.id,
    values: draft.values,
    history: draft.history,
    variant: Math.max(0, prompt.variants.indexOf(draft.variant)),
  };
}

/**
 * Gives `show` the progress of `job` again and again, until that gives `false`.
 * @param {number} job
 * @param {(progress: Progress) => boolean} show
 */
export async function watch(job, show) {
  while (show(await ask("progress", { job }))) await new Promise((done) => setTimeout(done, 80));
}
