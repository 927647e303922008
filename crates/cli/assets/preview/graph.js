// Draws a graph that the server has laid out.

/** @import { Drawing } from "./api.js" */

const MARGIN = 24;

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
 * A line through `points`, with its corners rounded.
 * @param {[number, number][]} points
 */
function pathThrough(points) {
  const corners = points
    .slice(1, -1)
    .map(([x, y], at) => `Q${x},${y} ${(x + points[at + 2][0]) / 2},${(y + points[at + 2][1]) / 2}`);
  return `M${points[0]} ${corners.join(" ")} L${points.at(-1)}`;
}

/**
 * @param {string} id
 * @param {Drawing} drawing
 */
export function drawn(id, { nodes, edges }) {
  const lines = edges.map(({ points }) =>
    shape("path", { class: "edge", d: pathThrough(points), "marker-end": "url(#arrow)" }),
  );
  const labels = edges
    .filter(({ label }) => label)
    .map(({ label, x, y }) => shape("text", { class: "note label", x, y: y + 4 }, label));
  const boxes = nodes.map(({ name, note, x, y, width, height }) => {
    const box = shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 });
    return shape(
      "g",
      {},
      box,
      shape("text", { x, y: note ? y - 3 : y + 4 }, name),
      shape("text", { class: "note", x, y: y + 14 }, note),
    );
  });
  const corners = [
    ...nodes.map(({ x, y, width, height }) => [x + width / 2, y + height / 2]),
    ...edges.flatMap(({ points, label, x, y }) => [...points, [x + 4 * label.length, y]]),
  ];
  const [width, height] = [0, 1].map((axis) => Math.max(...corners.map((corner) => corner[axis])) + MARGIN);
  const arrow = shape(
    "marker",
    { id: "arrow", markerWidth: 7, markerHeight: 6, refX: 7, refY: 3, orient: "auto" },
    shape("path", { d: "M0,0 L7,3 L0,6 Z" }),
  );
  return shape(
    "svg",
    { width, height, role: "img", "aria-label": `The steps of ${id}` },
    arrow,
    ...lines,
    ...labels,
    ...boxes,
  );
}
