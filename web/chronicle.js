// The chronicle: the newest year first, and each year told in order.

import { request } from "./connection.js";
import { byId, el, icon, keepingPlace, patch } from "./dom.js";
import { quote, realmClass } from "./words.js";

// A kind with a tone is a turning point. The rest take their own colour, or else their realm's.
const KINDS = {
  architect: { icon: "bolt", tone: "tone-gold" },
  throne: { icon: "crown", tone: "tone-gold" },
  treaty: { icon: "rings", tone: "tone-gold" },
  birth: { icon: "keep", tone: "tone-gold" },
  war: { icon: "swords", tone: "tone-danger" },
  collapse: { icon: "flame", tone: "tone-danger" },
  dread: { icon: "ghost", tone: "tone-dread" },
  breakthrough: { icon: "eye", tone: "tone-dread" },
  prayer: { icon: "star", tone: "tone-prayer" },
  talk: { icon: "speech", tone: "tone-gold" },
  safety: { icon: "shield", tone: "tone-danger" },
  defiance: { icon: "bolt", tone: "tone-danger" },
  betrayal: { icon: "swords", tone: "tone-danger" },
  pact: { icon: "rings", tone: "tone-gold" },
  tampering: { icon: "letter", tone: "tone-gold" },
  succession: { icon: "crown", tone: "tone-gold" },
  letter: { icon: "letter" },
  thought: { icon: "mind", colour: "tone-thought" },
  grain: { icon: "grain" },
  verdict: { icon: "bolt", colour: "tone-gold" },
  answer: { icon: "speech", colour: "tone-gold" },
  petition: { icon: "speech" },
  death: { icon: "moon" },
  dream: { icon: "moon", colour: "tone-dream" },
  goal: { icon: "target", colour: "tone-goal" },
  mind: { icon: "mind", colour: "tone-thought" },
  fortune: { icon: "grain" },
  decision: { icon: "flag" },
  creed: { icon: "keep" },
  chronicle: { icon: "book" },
  echo: { icon: "quill" },
};

const scroller = byId("chronicle");
const filter = byId("turning-points");
let entries = [];
/** Once the reader has asked for earlier years, none is let go. */
let keepsYears = false;
let onlyTurningPoints = false;

function entry({ realm, kind, fact, words }) {
  const look = KINDS[kind] ?? KINDS.chronicle;
  return el("li", {
    class: look.tone ? `turning-point ${look.tone}` : look.colour ?? realmClass(realm),
    "data-kind": kind,
    "data-key": `${kind} ${fact}`,
  }, icon(look.icon), el("div", {}, el("p", { class: "fact", dir: "auto" }, fact), quote(words)));
}

/** The lines of both, with each year from the one that has more of it. */
function merged(older, newer) {
  const count = (lines, tick) => lines.filter((line) => line.tick === tick).length;
  const seam = newer[0]?.tick;
  if (!(older.at(-1)?.tick >= seam)) return newer;
  const from = count(older, seam) > count(newer, seam) ? seam + 1 : seam;
  return [...older.filter(({ tick }) => tick < from), ...newer.filter(({ tick }) => tick >= from)];
}

async function showEarlierYears() {
  // The oldest year that is shown may lack its first lines.
  const response = await request(`/api/chronicle?before=${entries[0].tick + 1}`).catch(() => null);
  if (!response?.ok) return;
  keepsYears = true;
  entries = merged((await response.json()).chronicle, entries);
  showChronicle(entries);
}

export function forgetEarlierYears() {
  keepsYears = false;
}

export function showChronicle(latest) {
  entries = keepsYears ? merged(entries, latest) : latest;
  const years = new Map();
  for (const told of entries) {
    if (onlyTurningPoints && !KINDS[told.kind]?.tone) continue;
    years.set(told.tick, [...(years.get(told.tick) ?? []), told]);
  }
  const sections = [...years].sort(([a], [b]) => b - a).map(([tick, told]) =>
    el("section", { "data-key": tick },
      el("h3", { class: "ornament" }, `Year ${tick}`),
      el("ol", {}, told.map(entry))));
  const nothing = onlyTurningPoints ? "These have been quiet years." : "Nothing has happened yet.";
  keepingPlace(scroller, "li", () =>
    patch(scroller, sections.length > 0 ? sections : el("p", { class: "empty" }, nothing),
      entries[0]?.tick > (keepsYears ? 1 : 0) && entries.at(-1).tick > 1 &&
        el("button", { type: "button", id: "earlier-years", class: "more" }, "Earlier years")));
}

scroller.addEventListener("click", ({ target }) => target.id === "earlier-years" && showEarlierYears());

filter.addEventListener("click", () => {
  onlyTurningPoints = !onlyTurningPoints;
  filter.setAttribute("aria-pressed", onlyTurningPoints);
  scroller.scrollTop = 0;
  showChronicle(entries);
});
