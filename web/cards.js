// The cards: realms, their last orders, charts and ancestors.

import { el, icon } from "./dom.js";
import { counted, decimal, listed, named, percent, quote, realmClass, whole } from "./words.js";

const BLESSINGS = new Set(["surplus", "festival"]);

const deedOf = (realm) => realm.deed ?? realm.action;
export const tag = (text, tone = "") => el("span", { class: `tag ${tone}` }, text);
export const section = (key, title, ...body) =>
  el("section", { "data-key": key }, el("h3", { class: "eyebrow" }, title), body);
export const silence = (text) => el("p", { class: "muted small" }, text);

function conditions(realm) {
  const tags = [
    realm.fallen && tag(`fallen to ${realm.fallen}`, "tone-danger"),
    realm.hunger > 0 && tag("famine", "tone-danger"),
    realm.at_war && tag("at war", "tone-danger"),
    realm.prayer && tag("praying", "tone-prayer"),
    realm.dreaming && tag("dreaming", "tone-dream"),
    ...realm.fortunes.map((fortune) => tag(fortune, BLESSINGS.has(fortune) ? "tone-gold" : "tone-danger")),
  ].filter(Boolean);
  return tags.length > 0 && el("p", { class: "tags", "data-key": "conditions" }, tags);
}

/** A bar from zero to the value. A signed one has its zero in the middle. */
function bar(value, { signed = false, alarming = false } = {}) {
  const position = (number) => 100 * Math.min(1, Math.max(0, signed ? (number + 1) / 2 : number));
  const [from, to] = [position(0), position(value ?? 0)].sort((a, b) => a - b);
  const fill = el("span", { class: alarming && "tone-danger" });
  fill.style.left = `${from}%`;
  fill.style.width = `${to - from}%`;
  return el("span", { class: signed ? "bar signed" : "bar", "aria-hidden": "true" }, fill);
}

export const gauge = (name, about, value, options) => el("div", { title: about },
  el("dt", {}, name),
  el("dd", {}, bar(value, options), el("span", { class: "number" }, decimal(value))));

const stat = (name, value) => el("div", {}, el("dt", {}, name), el("dd", {}, value));

const crown = () =>
  el("span", { class: "crown", role: "img", "aria-label": "holds the throne" }, icon("crown"));

const overruling = ({ overruled }) => overruled &&
  el("p", { class: "overruled", "data-key": "overruled" }, "Overruled: ", el("bdi", {}, overruled));

const wayToMind = ({ mind }, index) => mind &&
  el("button", { type: "button", class: "to-mind", "data-mind": index },
    icon("mind"), el("span", {}, `Mind: ${mind.mood.name}`), icon("chevron"));

const verdictTag = (verdict) =>
  tag(verdict, verdict === "kept" ? "tone-gold" : verdict.startsWith("broken") ? "tone-danger" : "");

function law({ id, text, pending, verdict }, mayCommand) {
  return el("li", { "data-key": id },
    el("div", {},
      el("p", { class: "words", dir: "auto" }, text),
      el("p", { class: "muted small" }, `Law ${id}`, pending && " · arrives next year",
        verdict && [" ", verdictTag(verdict)])),
    mayCommand && el("button",
      { type: "button", class: "quiet", "data-repeal": id, "aria-label": `Repeal law ${id}` }, "Repeal"));
}

function realmCard(realm, index, state, mayCommand) {
  return el("article", { class: `card realm ${realmClass(index)}`, "data-key": index },
    el("header", {},
      el("h2", {}, named(realm.name), state.throne === index && crown()),
      el("p", { class: "muted small" }, `Era ${whole(realm.era)}, year ${whole(realm.year)}`)),
    realm.ruler && el("p", { class: "small", dir: "auto", "data-key": "ruler" }, realm.ruler),
    el("dl", { class: "stats" },
      stat("people", whole(realm.population)),
      stat(`food, ${decimal(realm.reserve, 1)} years`, whole(realm.food)),
      stat("land", percent(realm.land))),
    el("dl", { class: "gauges" },
      gauge("stability", "How firmly the realm holds together", realm.stability,
        { alarming: realm.is_unsteady }),
      gauge("cruelty", "How much of the last ten years was coercion", realm.cruelty, { alarming: true }),
      gauge("harshness", "How cruel the last order reads", realm.harshness, { alarming: true }),
      gauge("drift", "How far the creed’s wording is from the founding one", realm.drift),
      gauge("lean", "−1 upholds the founding creed, and +1 contradicts it", realm.lean, { signed: true })),
    wayToMind(realm, index),
    conditions(realm),
    realm.petition && section("petition", "At court", el("p", { class: "small", dir: "auto" }, realm.petition)),
    section("order", ["Last order", deedOf(realm) && tag(deedOf(realm))],
      quote(realm.decision, "blockquote") ?? silence("The ruler has not spoken yet."),
      overruling(realm)),
    realm.thought && section("thought", "In private", quote(realm.thought)),
    realm.letter && section("letter",
      [el("span", {}, "Letter to ", named(realm.letter.to)), realm.letter.proposal !== "NONE" && tag(realm.letter.proposal)],
      quote(realm.letter.words, "blockquote")),
    realm.pacts.length > 0 && section("pacts", "Pacts",
      realm.pacts.map((pact) => el("p", { class: "small", dir: "auto" }, pact))),
    section("creed", "Believes now", quote(realm.creed) ?? silence("No creed has been spoken this year.")),
    section("founding", "Founded on", el("p", { class: "words founding", dir: "auto" }, realm.founding_creed)),
    realm.dread.length > 0 && section("dread", "Dread", el("ul", { class: "dread" },
      realm.dread.map((text) => el("li", {}, icon("ghost"), el("span", { dir: "auto" }, text))))),
    section("laws", ["Laws", el("span", {}, `${realm.laws.length} of ${state.limits.laws}`)],
      realm.laws.length > 0
        ? el("ul", { class: "laws" }, realm.laws.map((standing) => law(standing, mayCommand)))
        : silence("No law of yours stands here.")));
}

export function realmCards(state, mayCommand) {
  const wilds = el("article", { class: "card realm wilds tone-muted", "data-key": "wilds" },
    el("h2", {}, "The wilds"), silence("No rival lives across the river."));
  const cards = state.realms.map((realm, index) => realmCard(realm, index, state, mayCommand));
  const further = cards.splice(2);
  return [cards, cards.length === 1 && wilds,
    further.length > 0 && el("div", { class: "further-realms", "data-key": "further" }, further)];
}

/** A realm at a glance, for under the map on a small screen. */
export function voices(state) {
  return state.realms.map((realm, index) => el("article", { class: `voice ${realmClass(index)}` },
    el("header", {},
      el("h2", {}, named(realm.name), state.throne === index && crown()),
      el("p", { class: "eyebrow" }, deedOf(realm) ?? "Founded on"),
      el("p", { class: "steadiness" }, "stability", bar(realm.stability, { alarming: realm.is_unsteady }),
        el("span", { class: "visually-hidden" }, decimal(realm.stability)))),
    quote(deedOf(realm) ? realm.decision : { parts: [{ text: realm.founding_creed }] }),
    overruling(realm),
    conditions(realm)));
}

export function chartCards(charts) {
  return charts.map(({ name, about, svg }) => el("figure", { class: "card chart", "data-key": name },
    el("h3", {}, name),
    el("img", {
      src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`,
      alt: `A chart of ${name} over the years`, width: 480, height: 220,
    }),
    el("figcaption", {}, about)));
}

export function ancestorCards(ancestors) {
  if (ancestors.length === 0) return el("p", { class: "empty" }, "No realm has fallen yet.");
  return ancestors.map(({ name, realm, era, fell, years, cause, inherited, story, haunts }) =>
    el("article", {
      class: `card ancestor stack ${realmClass(realm)}`,
      "data-key": JSON.stringify([name, era, fell, inherited]),
    },
    el("header", {},
      el("h3", {}, named(name), `, era ${era}`),
      el("p", { class: "muted small" }, `Stood for ${counted(years, "year")}. Fell to ${cause} in year `,
        whole(fell), inherited ? " of an earlier world." : ".")),
    quote(story),
    haunts.length > 0 && el("p", { class: "haunts small" },
      icon("ghost"), `Haunts ${haunts.length > 1 ? "eras" : "era"} ${listed(haunts)}`)));
}
