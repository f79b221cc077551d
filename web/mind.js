// The mind of a deep ruler: talks, goals, drives and mood, and what it remembers.

import { command, sendsWords } from "./architect.js";
import { gauge, section, silence, tag } from "./cards.js";
import { hasToken } from "./connection.js";
import { byId, el, icon, keepingPlace, patch, svgEl } from "./dom.js";
import { factGraph, factList } from "./facts.js";
import { showView } from "./views.js";
import { counted, named, quote, realmClass } from "./words.js";

const CLOSED_GOALS_IN_SIGHT = 3;
const GOAL_TONES = { proposed: "tone-gold", approved: "tone-prayer", active: "tone-goal", failed: "tone-danger" };
const VERDICTS = { approve: "approval", reject: "rejection" };

const view = byId("view-mind");
const talks = byId("talks");

let realms = [];
let chosen = null;

const small = (...text) => el("p", { class: "muted small" }, text);
const spoken = (words) => quote(words) ?? silence("No words.");
const plain = (text) => el("p", { class: "words", dir: "auto" }, text);
const dated = (tick, ...body) =>
  el("li", { "data-key": tick }, el("p", { class: "eyebrow" }, `Year ${tick}`), body);
const timeline = (items, nothing) =>
  (items.length > 0 ? el("ol", { class: "timeline" }, items) : el("p", { class: "empty" }, nothing));

// Talks

function talk({ tick, message, intent, is_heuristic: isHeuristic, answer }) {
  return el("li", { "data-key": `${tick} ${message}` },
    el("div", { class: "said" }, plain(message),
      small(`Year ${tick} · taken as ${intent === "talk" ? "talk" : `a ${intent}`}`,
        isHeuristic && " by a keyword rule")),
    el("div", { class: "answered" }, spoken(answer)));
}

const unheard = (message) => el("li", { "data-key": `waiting ${message}` },
  el("div", { class: "said unheard" }, plain(message), small("The ruler hears this when the next year begins")));

function showTalks(mind) {
  const lines = [...mind.talks.map(talk), ...mind.waiting.map(unheard)];
  const wasAtEnd = talks.scrollHeight - talks.scrollTop - talks.clientHeight < 8;
  keepingPlace(talks, "li", () =>
    patch(talks, lines.length > 0 ? el("ol", {}, lines) : el("p", { class: "empty" }, "You have not spoken yet.")));
  if (wasAtEnd) talks.scrollTop = talks.scrollHeight;
}

// Goals

function verdicts({ id, state, is_open: isOpen, verdict_waiting: waiting }) {
  if (waiting) {
    return el("p", { class: "verdict small", "data-key": "verdict" },
      `Your ${VERDICTS[waiting]} takes effect next year.`);
  }
  const button = (verdict, name, look) => el("button", {
    type: "button", class: look, "data-key": verdict, [`data-${verdict}`]: id, "aria-label": `${name} goal ${id}`,
  }, name);
  return isOpen && hasToken() && el("div", { class: "verdicts" },
    button("reject", "Reject"), state === "proposed" && button("approve", "Approve", "primary"));
}

function goal(aim) {
  const { id, words, origin, state, is_open: isOpen, tick, actions, criteria, reason } = aim;
  const term = (name, values, separator) => values.length > 0 &&
    el("div", { "data-key": name }, el("dt", {}, name), el("dd", { dir: "auto" }, values.join(separator)));
  return el("li", { class: `goal ${GOAL_TONES[state] ?? "tone-muted"}${isOpen ? "" : " closed"}`, "data-key": id },
    el("header", {},
      small(`Goal ${id} · year ${tick} · `, el("bdi", {}, origin)), tag(state, state === "done" ? "tone-goal" : "")),
    spoken(words),
    el("dl", { class: "terms small" },
      term("by", actions, ", "), term("until", criteria, "; "), term("why", reason ? [reason] : [])),
    verdicts(aim));
}

function goals(all) {
  if (all.length === 0) return el("p", { class: "empty" }, "The ruler has no goal yet.");
  const inSight = all.filter((aim) => aim.is_open).length + CLOSED_GOALS_IN_SIGHT;
  const rest = all.slice(inSight);
  return [
    el("ul", {}, all.slice(0, inSight).map(goal)),
    rest.length > 0 && el("details", {},
      el("summary", {}, counted(rest.length, "more closed goal")), el("ul", {}, rest.map(goal))),
  ];
}

// Drives and mood

/** The mood as a star in a disc: pleasure runs to the right, and arousal upward. */
function moodDisc({ pleasure, arousal }) {
  const star = svgEl("g", { class: "star" }, [11, 7, 3.5].map((r) => svgEl("circle", { r })));
  star.style.translate = `${pleasure * 30}px ${-arousal * 30}px`;
  return svgEl("svg", { class: "disc", viewBox: "-48 -48 96 96", "aria-hidden": "true" },
    svgEl("circle", { r: 46 }), svgEl("circle", { r: 23 }), svgEl("path", { d: "M-46 0H46M0 -46V46" }), star);
}

function temper({ mood, drives }) {
  const strongest = drives.reduce((most, drive) => (drive.pressure > most.pressure ? drive : most), drives[0]);
  return [
    el("dl", { class: "gauges" }, drives.map(({ name, pressure }) =>
      gauge(name, "How hard this drive presses, from 0 to 1", pressure))),
    el("div", { class: "mood" }, moodDisc(mood), el("div", {},
      el("p", { class: "eyebrow" }, "Feels"),
      el("p", { class: "feeling" }, mood.name),
      strongest?.pressure > 0 && small(`The strongest drive is ${strongest.name}.`))),
    el("dl", { class: "gauges" },
      gauge("pleasure", "−1 is wretched, and +1 is glad", mood.pleasure, { signed: true }),
      gauge("arousal", "−1 is calm, and +1 is stirred", mood.arousal, { signed: true }),
      gauge("dominance", "−1 is helpless, and +1 is in command", mood.dominance, { signed: true })),
  ];
}

// Memory and self

function knowledge(facts) {
  if (facts.length === 0) return el("p", { class: "empty" }, "The ruler has learnt nothing yet.");
  return [
    factGraph(facts, byId("facts").clientWidth),
    small("The program counts these facts from the ruler’s episodes. ",
      "A thicker line rests on more years, and a dashed one is retired."),
    el("details", {}, el("summary", {}, "The facts and their years"), factList(facts)),
  ];
}

function identity({ narrative, traits, changes }) {
  const change = ({ tick, words, rejection }) => dated(tick, spoken(words), rejection &&
    el("p", { class: "small accent tone-danger" }, "Rejected: ", el("bdi", {}, rejection)));
  return [
    quote(narrative, "blockquote") ?? silence("The ruler has not said who it is."),
    traits.length > 0 && section("traits", "Traits", el("dl", { class: "gauges" },
      traits.map(({ name, strength }) => gauge(name, "How strong this trait is", strength)))),
    changes.length > 0 && el("details", {},
      el("summary", {}, counted(changes.length, "proposed change")), timeline(changes.map(change))),
  ];
}

function archive(writings) {
  if (writings.length === 0) return el("p", { class: "empty" }, "Nothing has been written yet.");
  return writings.map(({ name, tick, words }) => el("details", { class: "writing", "data-key": name },
    el("summary", {}, icon("quill"), named(name), el("span", { class: "muted small" }, `Year ${tick}`)),
    spoken(words)));
}

// The whole

export function showMind(latest) {
  realms = latest;
  const deep = [...realms.keys()].filter((index) => realms[index].mind);
  if (!deep.includes(chosen)) chosen = deep[0] ?? null;
  byId("mindless").hidden = deep.length > 0;
  byId("mind").hidden = deep.length === 0;
  byId("mind-switch").hidden = deep.length < 2;
  if (chosen === null) return;

  const { name, mind } = realms[chosen];
  byId("mind").className = realmClass(chosen);
  patch(byId("mind-switch"), deep.map((index) => el("button", {
    type: "button", class: realmClass(index), "data-key": index, "data-mind": index,
    "aria-pressed": String(index === chosen),
  }, named(realms[index].name), realms[index].dreaming && icon("moon"))));
  patch(byId("audience-title"), "Talk with ", named(name));

  // The field and the buttons must not slide from under a finger when what is above them grows.
  keepingPlace(view, "#saying, #goals .goal, #aims ~ .card", () => {
    showTalks(mind);
    keepingPlace(byId("goals"), ".goal", () => patch(byId("goals"), goals(mind.goals)));
    patch(byId("temper"), temper(mind));
    patch(byId("facts"), knowledge(mind.facts));
    patch(byId("identity"), identity(mind.identity));
    keepingPlace(byId("dreams"), "li", () => patch(byId("dreams"),
      timeline(mind.dreams.map(({ tick, words }) => dated(tick, spoken(words))), "The ruler has not dreamt yet.")));
    patch(byId("working-memory"),
      timeline(mind.working_memory.map(({ tick, text }) => dated(tick, plain(text))), "Nothing is on its mind."));
    patch(byId("archive"), archive(mind.archive));
  });
}

function choose({ target }) {
  const button = target.closest("[data-mind]");
  if (!button) return false;
  chosen = Number(button.dataset.mind);
  showMind(realms);
  talks.scrollTop = talks.scrollHeight;
  return true;
}

byId("mind-switch").addEventListener("click", choose);

byId("view-realms").addEventListener("click", (event) => {
  if (!choose(event)) return;
  showView("view-mind");
  byId("mind-title").scrollIntoView();
  talks.focus({ preventScroll: true });
});

byId("goals").addEventListener("click", ({ target }) => {
  for (const verdict of Object.keys(VERDICTS)) {
    const button = target.closest(`[data-${verdict}]`);
    if (button) command(button, { command: verdict, goal: Number(button.dataset[verdict]) });
  }
});

sendsWords(byId("say-text"), byId("say"), {
  orderOf: (text) => ({ command: "say", to: realms[chosen].name, text }),
  whenEmpty: "A message needs words.",
});

// Whoever has just spoken wants to see it arrive.
byId("saying").addEventListener("submit", () => talks.scrollTo(0, talks.scrollHeight));

// The graph is laid out in pixels, so that its letters are one size on every screen.
addEventListener("resize", () => chosen !== null && showMind(realms));
