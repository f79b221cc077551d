// A ruler's prayer, which holds the world still until it is answered or its time runs out.

import { addressOf, aimAt, command, ignoreTaps, isWriting } from "./architect.js";
import { hasToken } from "./connection.js";
import { byId, el, icon, patch } from "./dom.js";
import { listed, quote, realmClass } from "./words.js";

const sheet = byId("prayer");

let prayer = null;
let occasion = null;
let deadline = 0;
let clock = null;

function showCountdown() {
  const left = Math.max(0, (deadline - Date.now()) / 1000);
  patch(byId("prayer-seconds"), String(Math.ceil(left)));
  byId("prayer-ring").style.strokeDashoffset = 1 - Math.min(1, left / prayer.seconds);
}

export function showPrayer(state) {
  // The acts lie beneath the sheet.
  if (prayer && !state.prayer) ignoreTaps();
  prayer = state.prayer;
  sheet.hidden = !prayer;
  clearInterval(clock);
  if (!prayer) {
    occasion = null;
    patch(byId("prayer-alert"));
    return;
  }

  const several = prayer.realms.length > 1;
  const names = listed(prayer.realms.map((index) => state.realms[index].name));
  const title = `${names} ${several ? "pray" : "prays"} to you`;
  patch(byId("prayer-title"), title);
  patch(byId("prayer-alert"), title);
  patch(byId("prayer-words"), prayer.realms.map((index) => el("div", { class: realmClass(index) },
    several && el("p", { class: "eyebrow accent", dir: "auto" }, state.realms[index].name),
    quote(state.realms[index].prayer))));
  patch(byId("prayer-suggestions"), prayer.suggestions.map((text) =>
    el("button", { type: "button", value: text, "data-key": text, disabled: !hasToken() },
      icon("bolt"), el("span", { dir: "auto" }, text))));

  if (occasion !== state.tick) {
    occasion = state.tick;
    // It arrives folded for someone who is typing, so as not to push their words out of sight.
    sheet.open = !isWriting();
  }
  deadline = Date.now() + prayer.seconds_left * 1000;
  if (prayer.is_counting) clock = setInterval(showCountdown, 250);
  showCountdown();
}

byId("prayer-suggestions").addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // A prayer has one such answer, however many taps or pages give it.
  const key = `prayer-${occasion}-${prayer.realms.join("-")}`;
  command(button, { command: "decree", to: addressOf(prayer.realms), text: button.value, key });
});

byId("prayer-write").addEventListener("click", () => {
  sheet.open = false;
  aimAt(prayer.realms, { focus: true });
});

byId("prayer-silence").addEventListener("click", ({ currentTarget }) => {
  command(currentTarget, { command: "silence" });
});
