// Draws a graph from top to bottom, with each step in the row after the last that leads to it.

/** @import { Edge, Graph } from "./api.js" */

const BOX = { width: 190, height: 48 };
const GAP = { across: 36, down: 54 };
/** Room at the right for the edges that go round the boxes. */
const MARGIN = 110;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * The row of each node. An edge that closes a loop is left out.
 * @param {Graph} graph
 */
function rowsOf(graph) {
  /** @type {number[][]} */
  const before = graph.nodes.map(() => []);
  for (const edge of graph.edges) before[edge.to].push(edge.from);
  const rows = graph.nodes.map(() => -1);
  const waiting = new Set(graph.nodes.keys());
  while (waiting.size > 0) {
    const all = [...waiting];
    const ready = all.filter((node) => before[node].every((from) => rows[from] >= 0 || from === node));
    const inLoop = all.find((node) => before[node].some((from) => rows[from] >= 0)) ?? all[0];
    for (const node of ready.length > 0 ? ready : [inLoop]) {
      rows[node] = 1 + Math.max(-1, ...before[node].map((from) => rows[from]));
      waiting.delete(node);
    }
  }
  return rows;
}

/**
 * @param {string} text
 * @param {number} most
 */
function short(text, most = 26) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** @param {Graph} graph */
export function drawn(graph) {
  const rows = rowsOf(graph);
  /** @type {number[]} */
  const counts = [];
  const columns = rows.map((row) => (counts[row] = (counts[row] ?? 0) + 1) - 1);
  const [across, down] = [BOX.width + GAP.across, BOX.height + GAP.down];
  const width = Math.max(1, ...counts) * across + 2 * MARGIN;
  const centres = rows.map((row, node) => ({ x: width / 2 + (columns[node] - (counts[row] - 1) / 2) * across, y: row * down + BOX.height }));

  /** @param {Edge} edge */
  const line = (edge) => {
    const [from, to] = [centres[edge.from], centres[edge.to]];
    const span = rows[edge.to] - rows[edge.from];
    const middle = (from.y + to.y) / 2;
    // An edge to any but the next row goes round the side, where it crosses no box.
    const side = span > 0 ? 1 : -1;
    const [out, into] = [from, to].map((centre) => centre.x + (side * BOX.width) / 2);
    const far = (span === 0 ? out : width / 2 + side * (width / 2 - MARGIN)) + side * Math.min(MARGIN, 40 + 14 * Math.abs(span));
    const path =
      span === 1
        ? `M${from.x},${from.y + BOX.height / 2} C${from.x},${middle} ${to.x},${middle} ${to.x},${to.y - BOX.height / 2}`
        : `M${out},${from.y + 8} C${far},${from.y + 24} ${far},${to.y - 24} ${into},${to.y - 8}`;
    const x = span === 1 ? (from.x + to.x) / 2 : (3 * far + out) / 4;
    return [shape("path", { class: "edge", d: path, "marker-end": "url(#arrow)" }), shape("text", { class: "note label", x, y: middle + 4 }, short(edge.label))];
  };
  const boxes = graph.nodes.map(({ name, note }, node) => {
    const { x, y } = centres[node];
    const box = shape("rect", { x: x - BOX.width / 2, y: y - BOX.height / 2, ...BOX, rx: 8 });
    const texts = [shape("text", { x, y: note ? y - 3 : y + 4 }, short(name, 20)), shape("text", { class: "note", x, y: y + 14 }, short(note))];
    return shape("g", {}, shape("title", {}, `${name} ${note}`), box, ...texts);
  });
  const arrow = shape("marker", { id: "arrow", markerWidth: 7, markerHeight: 6, refX: 7, refY: 3, orient: "auto" }, shape("path", { d: "M0,0 L7,3 L0,6 Z" }));
  const size = { width, height: counts.length * down };
  return shape("svg", { ...size, role: "img", "aria-label": `The steps of ${graph.id}` }, arrow, ...graph.edges.flatMap(line), ...boxes);
}
