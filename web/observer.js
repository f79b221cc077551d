// The live page: every state from the server is shown whole, and `patch` keeps what did not change.

import { aimAt, hideError, showArchitect, showPowers, showReceipt } from "./architect.js";
import { ancestorCards, chartCards, realmCards, voices } from "./cards.js";
import { forgetEarlierYears, showChronicle } from "./chronicle.js";
import { follow, hasToken, isAnotherWorld, request } from "./connection.js";
import { byId, el, keepingPlace, patch } from "./dom.js";
import { showMind } from "./mind.js";
import { showPrayer } from "./prayer.js";
import { named, realmClass } from "./words.js";

const STATUS_WORDS = { live: "Live", reconnecting: "Reconnecting", locked: "Locked" };
const MAPPED = [
  "name", "size", "land", "hunger", "cruelty", "fortunes", "at_war", "decreed", "dreaming", "fallen", "ruins",
];

let lastState = null;
let drawnIsland = null;
/** Newest first. Those that the state no longer holds are kept, so that older ones can follow them. */
let ancestors = [];

function showMasthead(state) {
  const holder = state.realms[state.throne];
  patch(byId("year"), String(state.tick));
  patch(byId("throne"), holder
    ? [el("span", { class: `accent ${realmClass(state.throne)}` }, named(holder.name)), " holds the throne"]
    : "The throne stands empty");
  patch(byId("activity"), state.activity || (state.paused && "Paused"));
  for (const line of document.querySelectorAll(".speaker")) patch(line, state.speaker);
  patch(byId("trouble"), state.trouble);
  byId("trouble").hidden = !state.trouble;
  document.title = `${state.prayer ? "A prayer" : `Year ${state.tick}`} · The Gilded Void`;
}

/** The island is thousands of shapes, so it is drawn again only when something on it has changed. */
function showIsland({ seed, throne, realms }) {
  const visible = (realm) => ({
    ...Object.fromEntries(MAPPED.map((field) => [field, realm[field]])),
    prayer: Boolean(realm.prayer),
  });
  const island = { seed, throne, realms: realms.map(visible) };
  const description = JSON.stringify(island);
  if (description === drawnIsland) return;
  drawnIsland = description;
  byId("map").replaceChildren(drawIsland(island));
}

function showState(state) {
  if (isAnotherWorld(lastState, state)) {
    ancestors = [];
    forgetEarlierYears();
  }
  lastState = state;
  document.body.classList.remove("waiting");
  showMasthead(state);
  showIsland(state);
  showArchitect(state);
  showPrayer(state);
  showChronicle(state.chronicle);
  // The buttons below the voices must not slide from under a finger when a new year is longer to tell.
  keepingPlace(byId("view-island"), "#architect", () => patch(byId("voices"), voices(state)));
  patch(byId("view-realms"), realmCards(state, hasToken()));
  showMind(state.realms);
  patch(byId("charts"), chartCards(state.charts));
  const oldest = state.ancestors.at(-1)?.number;
  const isJoined = ancestors[0]?.number >= oldest - 1;
  showAncestors([...state.ancestors, ...ancestors.filter(({ number }) => isJoined && number < oldest)]);
}

function showAncestors(all) {
  ancestors = all;
  keepingPlace(byId("view-ancestors"), "article", () => patch(byId("ancestors"), ancestorCards(all)));
  byId("older-ancestors").hidden = !(all.at(-1)?.number > 1);
}

byId("older-ancestors").addEventListener("click", async () => {
  const oldest = ancestors.at(-1).number;
  const response = await request(`/api/ancestors?before=${oldest}`).catch(() => null);
  if (!response?.ok) return;
  const older = (await response.json()).ancestors;
  showAncestors([...ancestors.filter(({ number }) => number >= oldest), ...older]);
});

function showStatus(status) {
  const locked = status === "locked";
  if (status === "live" && byId("connection").dataset.state !== "live") hideError();
  byId("connection").dataset.state = status;
  patch(byId("connection"), STATUS_WORDS[status]);
  byId("locked").hidden = !locked;
  byId("seeking").hidden = locked;
  if (locked) document.body.classList.add("waiting");
}

byId("map").addEventListener("click", (event) => {
  const realm = event.target.closest("[data-realm]");
  // On a touch screen, focus would raise a keyboard over the map.
  if (realm) aimAt([Number(realm.dataset.realm)], { focus: matchMedia("(pointer: fine)").matches });
});

follow({ onState: showState, onStatus: showStatus, onToken: showPowers, onResent: showReceipt });
