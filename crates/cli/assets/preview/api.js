// What the server sends, and how to ask for it.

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
/** @typedef {{name: string, values: string, isFixed: boolean, old: Answer, new: Answer}} Changed */
/**
 * @typedef {{version: string, set: PromptSet, prompt: Prompt, render: Rendering, save: string, search: string[], graph: Drawing,
 *   compare: {rows: {left: string | null, right: string | null, isSame: boolean}[], tokens: number[], standIns: string[]},
 *   body: {body: string, standIns: string[], lacksTurn: boolean}, parse: {value: string, repairs: string[]},
 *   evals: {cases: number, rows: Scored[], missing: string[], compared: {new: string, old: string, verdict: string, changed: Changed[], hidden: number} | null},
 *   run: {number: number, signature: string}, signature: string, progress: {text: string, summary?: string, error?: string}}} Answers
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
