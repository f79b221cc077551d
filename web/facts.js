// What a ruler has learnt, as a graph from causes on the left to effects on the right.

import { el, svgEl } from "./dom.js";
import { listed } from "./words.js";

const NARROWEST = 240;
const WIDEST_NODE = 220;
const PADDING = 9;
const GAP = 8;
const HEADING = 24;
const LINE = 16;
const MOST_LINES = 3;
const LETTER = 7;
const TONES = ["tone-gold", "tone-prayer", "tone-thought", "tone-goal", "tone-dread"];

const keyOf = ({ cause, effect }) => JSON.stringify([cause, effect]);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function evidence({ sources, retired }) {
  const seen = sources.length > 0 && `Seen in ${sources.length > 1 ? "years" : "year"} ${listed(sources)}.`;
  return [seen, retired != null && `Retired in year ${retired}.`].filter(Boolean).join(" ");
}

// Text cannot be measured before it is on a page. East Asian letters and emoji are about twice as wide.
const widthOf = (text) => sum([...text].map((letter) => (letter >= "\u2E80" ? 2 : 1) * LETTER));

/** SVG does not wrap text. A word that is wider than a line is broken. */
function wrap(text, width) {
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    const pieces = widthOf(word) > width ? [...word] : [word];
    pieces.forEach((piece, index) => {
      const longer = `${lines.at(-1)}${index === 0 ? " " : ""}${piece}`.trimStart();
      if (widthOf(longer) > width) lines.push(piece);
      else lines[lines.length - 1] = longer;
    });
  }
  if (lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES - 1), `${[...lines[MOST_LINES - 1]].slice(0, -1).join("")}…`];
}

function nodesOf(facts, end, width) {
  return [...new Set(facts.map((fact) => fact[end]))].sort().map((name) => {
    const lines = wrap(name, width - 2 * PADDING);
    return { name, lines, height: lines.length * LINE + 14, facts: facts.filter((fact) => fact[end] === name) };
  });
}

/** Moves each node level with those that it is joined to, which leaves fewer lines crossing. */
function untangle(nodes, others) {
  const placeOf = (fact) => others.findIndex((other) => other.facts.includes(fact));
  const pull = ({ facts }) => sum(facts.map(placeOf)) / facts.length;
  nodes.sort((a, b) => pull(a) - pull(b));
}

const heightOf = (nodes) => sum(nodes.map(({ height }) => height + GAP));

function spread(nodes, height) {
  const slack = (height - heightOf(nodes)) / nodes.length;
  let top = HEADING;
  for (const node of nodes) {
    const room = node.height + GAP + slack;
    node.y = top + room / 2;
    top += room;
  }
}

function box({ name, lines, height, facts, y, tone = "" }, x, width) {
  const isRetired = facts.every(({ retired }) => retired != null);
  return svgEl("g", { class: `node ${tone}${isRetired ? " retired" : ""}`, "data-key": `${x > 0} ${name}` },
    svgEl("title", {}, name),
    svgEl("rect", { x: x + 0.5, y: y - height / 2, width: width - 1, height, rx: 9 }),
    lines.map((line, index) =>
      svgEl("text", { x: x + width / 2, y: y + 4.5 + (index - (lines.length - 1) / 2) * LINE }, line)));
}

/** The graph, `room` pixels wide. */
export function factGraph(facts, room) {
  const width = Math.max(NARROWEST, room);
  const nodeWidth = Math.min(WIDEST_NODE, Math.round(width * 0.36));
  const [causes, effects] = ["cause", "effect"].map((end) => nodesOf(facts, end, nodeWidth));
  for (let pass = 0; pass < 3; pass += 1) {
    untangle(effects, causes);
    untangle(causes, effects);
  }
  const height = Math.max(heightOf(causes), heightOf(effects));
  for (const nodes of [causes, effects]) spread(nodes, height);
  causes.forEach((cause, index) => { cause.tone = TONES[index % TONES.length]; });

  const [left, right] = [nodeWidth, width - nodeWidth];
  const edge = (fact) => {
    const [from, to] = [causes, effects].map((nodes) => nodes.find((node) => node.facts.includes(fact)));
    const d = `M${left} ${from.y}C${width / 2} ${from.y} ${width / 2} ${to.y} ${right - 6} ${to.y}`;
    return svgEl("g", { class: `edge ${from.tone}${fact.retired == null ? "" : " retired"}`, "data-key": keyOf(fact) },
      svgEl("title", {}, `${fact.cause} → ${fact.effect}. ${evidence(fact)}`),
      svgEl("path", { class: "halo", d }),
      svgEl("path", { class: "thread", d, "stroke-width": Math.min(4, 0.6 + 0.45 * fact.sources.length) }));
  };
  return svgEl("svg", {
    class: "graph", viewBox: `0 0 ${width} ${HEADING + height}`, role: "img",
    "aria-label": "A graph from causes to effects. The same facts are listed below.",
  },
  svgEl("text", { class: "eyebrow", x: left / 2, y: 13 }, "Cause"),
  svgEl("text", { class: "eyebrow", x: right + nodeWidth / 2, y: 13 }, "Effect"),
  facts.map(edge),
  svgEl("path", { class: "arrows", d: effects.map(({ y }) => `M${right} ${y}l-8 -4.5v9z`).join("") }),
  causes.map((node) => box(node, 0, nodeWidth)),
  effects.map((node) => box(node, right, nodeWidth)));
}

/** The same facts in words, for a screen reader, and for a finger, which cannot hover over a line. */
export const factList = (facts) => el("ul", { class: "fact-list" }, facts.map((fact) =>
  el("li", { class: fact.retired != null && "muted", "data-key": keyOf(fact) },
    el("p", { class: "words" }, el("bdi", {}, fact.cause), ", then ", el("bdi", {}, fact.effect)),
    el("p", { class: "muted small" }, evidence(fact)))));
