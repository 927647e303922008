// The list at the side, the address, and following the set as it changes on disk.

import { ask, causeOf } from "./api.js";
import { byId, counted, element, fill } from "./dom.js";
import { drawn } from "./graph.js";
import { loadDraft, showPrompt } from "./prompt.js";

/** @import { Entry, Problem, PromptSet } from "./api.js" */

const POLL_MS = 300;
const MOST_PROBLEMS = 100;
const HINT = "Point at any text to see where it is written. With the keyboard: Tab to a message, then ← and →.";
const search = /** @type {HTMLInputElement} */ (byId("search"));
/** @type {PromptSet} */
let set = { version: "", name: "", folder: "", prompts: [], graphs: [], problems: [] };
/** The prompts whose text has the words that were last searched for. */
let inText = { words: "", ids: /** @type {Set<string>} */ (new Set()) };

/**
 * @param {string} kind
 * @param {string} id
 */
function addressOf(kind, id) {
  return `#${new URLSearchParams({ [kind]: id })}`;
}

function currentAddress() {
  if (location.hash) return location.hash;
  if (set.prompts.length > 0) return addressOf("prompt", set.prompts[0].id);
  return set.graphs.length > 0 ? addressOf("graph", set.graphs[0].id) : addressOf("problems", "all");
}

/**
 * @param {string} href
 * @param {string} name
 * @param {Problem[]} problems
 */
function link(href, name, problems) {
  const sort = problems.some((problem) => problem.isError) ? "error" : "warning";
  const badge =
    problems.length > 0 &&
    element(
      "span",
      { className: `badge ${sort}`, title: counted(problems.length, "problem") },
      String(problems.length),
    );
  // The list is one stop for Tab, and the arrows move inside it.
  const isCurrent = href === currentAddress();
  return element("a", { href, ariaCurrent: isCurrent ? "page" : null, tabIndex: isCurrent ? 0 : -1 }, name, badge);
}

function showList() {
  const words = search.value.toLowerCase().split(/\s+/);
  /** @param {Entry} entry */
  const matches = ({ id, description, names }) =>
    words.every((word) => [id, description, ...names].join(" ").toLowerCase().includes(word));
  /** @param {Entry} entry */
  const promptLink = ({ id, problems }) =>
    link(
      addressOf("prompt", id),
      id,
      problems.map((at) => set.problems[at]),
    );
  const prompts = set.prompts.filter(matches).map(promptLink);
  const mentions = set.prompts
    .filter((entry) => inText.words === search.value && inText.ids.has(entry.id) && !matches(entry))
    .map(promptLink);
  const graphs = set.graphs.filter(matches).map(({ id, problems }) =>
    link(
      addressOf("graph", id),
      id,
      problems.map((at) => set.problems[at]),
    ),
  );
  const list = byId("list");
  const hadFocus = list.contains(document.activeElement);
  fill(
    list,
    set.problems.length > 0 && !search.value && link(addressOf("problems", "all"), "All problems", set.problems),
    prompts.length > 0 && [element("h2", {}, "Prompts"), ...prompts],
    graphs.length > 0 && [element("h2", {}, "Workflows"), ...graphs],
    mentions.length > 0 && [element("h2", {}, "In the text"), ...mentions],
    prompts.length + graphs.length + mentions.length === 0 &&
      inText.words === search.value &&
      element("p", { className: "faint" }, "Nothing matches."),
  );
  if (hadFocus) /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"))?.focus();
}

/** Names are matched here at once. The text is with the server. */
async function showMatches() {
  showList();
  const words = search.value;
  const ids = words.trim() ? await ask("search", { words }).catch(() => []) : [];
  if (words !== search.value) return;
  inText = { words, ids: new Set(ids) };
  if (words) showList();
}

/** @param {Problem[]} problems */
function problemsOf(problems) {
  const shown = problems.slice(0, MOST_PROBLEMS).map(({ isError, text }) => {
    const [first] = text.split("\n", 1);
    return element(
      "pre",
      { className: `problem ${isError ? "error" : "warning"}` },
      first,
      element("span", {}, text.slice(first.length + 1)),
    );
  });
  const more = problems.length - shown.length;
  return [...shown, more > 0 && element("p", { className: "notice" }, `And ${more} more.`)];
}

/**
 * @param {string} title
 * @param {string} place
 * @param {string | null} description
 * @param {import("./dom.js").Child[] | null} page Null for a prompt, which has the panes.
 */
function showFrame(title, place, description, page) {
  document.title = `${title} · ${set.name}`;
  fill(
    byId("heading"),
    element("h2", {}, title),
    element("code", {}, place),
    description && element("p", { className: "faint" }, description),
  );
  fill(byId("page"), page ?? []);
  fill(byId("problems"));
  [byId("panes").hidden, byId("source").hidden, byId("page").hidden] = [page !== null, page !== null, page === null];
}

async function showMain() {
  const address = currentAddress();
  const wanted = new URLSearchParams(address.slice(1));
  const [entry, graph] = [
    set.prompts.find(({ id }) => id === wanted.get("prompt")),
    set.graphs.find(({ id }) => id === wanted.get("graph")),
  ];
  if (graph) {
    const failure = (/** @type {unknown} */ error) => element("p", { className: "notice" }, causeOf(error));
    const picture = await ask("graph", { id: graph.id }).then((drawing) => drawn(graph.id, drawing), failure);
    if (address === currentAddress())
      showFrame(graph.id, "", graph.description, [
        ...problemsOf(graph.problems.map((at) => set.problems[at])),
        picture,
      ]);
    return;
  }
  if (!entry) {
    const gone = wanted.get("prompt") ?? wanted.get("graph");
    const note = gone ? `The set has no “${gone}” now.` : set.problems.length === 0 && "There are none.";
    return showFrame(gone ?? "All problems", "", null, [
      note && element("p", { className: "notice" }, note),
      ...problemsOf(set.problems),
    ]);
  }
  const prompt = await ask("prompt", { id: entry.id });
  await loadDraft(set.folder, entry.id);
  if (address !== currentAddress()) return;
  showFrame(prompt.id, `${prompt.file} → ${prompt.struct}`, prompt.description, null);
  const own = entry.problems.map((at) => set.problems[at]);
  // A fault in prompts.toml or the registry breaks a prompt without being one of its own.
  const isBlocked = (prompt.isStale || prompt.variants.length === 0) && !own.some((problem) => problem.isError);
  const stale =
    prompt.isStale && element("p", { className: "notice warning" }, "Below is the last text that compiled.");
  fill(byId("problems"), stale, problemsOf(isBlocked ? set.problems : own));
  showPrompt(prompt, set.folder);
}

function show() {
  void showMatches();
  showMain().catch((error) =>
    showFrame("promptc", "", null, [element("p", { className: "notice error" }, causeOf(error))]),
  );
}

async function follow() {
  try {
    if ((await ask("version")) !== set.version) {
      set = await ask("set");
      fill(byId("set-name"), set.name);
      show();
    }
    byId("offline").hidden = true;
  } catch (error) {
    const isRestarted = error instanceof Error && error.cause === 401;
    const state = isRestarted
      ? "promptc has been started again. Open the new URL that it printed."
      : "promptc is not answering. If it has stopped, start it again, and open the URL that it prints.";
    fill(byId("offline"), `${state} What you typed is kept.`);
    byId("offline").hidden = false;
  }
  setTimeout(follow, POLL_MS);
}

/** @param {KeyboardEvent} event */
function moveInList(event) {
  const links = [...byId("list").querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === search ? 1 : 0 }[event.key];
  if (!step) return;
  event.preventDefault();
  const next = links[links.findIndex((each) => each === document.activeElement) + step];
  (next ?? (step < 0 ? search : null))?.focus();
  next?.click();
}

search.oninput = showMatches;
search.onkeydown = byId("list").onkeydown = moveInList;
document.onkeydown = (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || document.activeElement?.matches("input, textarea")) return;
  event.preventDefault();
  search.focus();
  search.select();
};
window.onhashchange = () => {
  fill(byId("source"), HINT);
  show();
};
fill(byId("source"), HINT);
void follow();
