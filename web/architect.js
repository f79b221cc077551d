// The Architect's powers: decrees, questions, forgeries, acts, repeals and the pause, and the receipt for each.

import { hasToken, isTokenWrong, post } from "./connection.js";
import { byId, el, icon, patch } from "./dom.js";
import { showView } from "./views.js";
import { named, whole } from "./words.js";

const RECEIPT_MS = 6_000;
/** A second tap within this time belongs to the first. */
const DOUBLE_TAP_MS = 1_500;
const EVERYONE = "all";
/** Begins the value of each choice that forges a letter. The sender's name follows. */
const FORGED = "from ";

const box = byId("architect");
const form = byId("decree");
const target = byId("decree-to");
const text = byId("decree-text");
const kind = byId("decree-as");
const proposal = byId("proposal");
const receipt = byId("receipt");

let names = [];
let paused = false;
let mostCharacters = null;
let receiptTimer = null;
let deafUntil = 0;

/** Ignores the next taps, after a change that may put another button under the finger. */
export function ignoreTaps() {
  deafUntil = performance.now() + DOUBLE_TAP_MS;
}

/** Sends a command from a button, which ignores presses until the answer. Resolves to whether it worked. */
export async function command(button, order) {
  // Not `disabled`, which would take the focus away.
  if (button.hasAttribute("aria-busy")) return false;
  button.setAttribute("aria-busy", "true");
  const answer = await post(order);
  button.removeAttribute("aria-busy");
  showReceipt(answer);
  showReadOnly(answer.unauthorized);
  return answer.ok;
}

function showReadOnly(isReadOnly) {
  for (const id of ["read-only", "say-read-only"]) byId(id).hidden = !isReadOnly;
  byId("wrong-token").hidden = !isTokenWrong();
}

/** A message fades by itself. An error stays until the next touch or key. */
export function showReceipt({ ok, text: message }) {
  receipt.textContent = message;
  receipt.className = `notice shown ${ok ? "tone-gold" : "tone-danger"}`;
  clearTimeout(receiptTimer);
  if (ok) receiptTimer = setTimeout(hideReceipt, RECEIPT_MS);
}

const hideReceipt = () => receipt.classList.remove("shown");

export const hideError = () => receipt.classList.contains("tone-danger") && hideReceipt();

/** The address of one realm, or of several. */
export const addressOf = (realms) => (realms.length === 1 ? names[realms[0]] : EVERYONE);

export const isWriting = () => document.activeElement instanceof HTMLTextAreaElement;

/** Aims the decree box at these realms, and brings it into sight. */
export function aimAt(realms, { focus }) {
  target.value = addressOf(realms);
  showAim();
  showView("view-island");
  if (focus) text.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

function showAim() {
  const aimed = names.indexOf(target.value);
  names.forEach((_, index) => box.classList.toggle(`realm-${index}`, aimed === index));
  byId("map").dataset.aim = aimed < 0 ? EVERYONE : aimed;
}

function showLength(field) {
  if (mostCharacters === null) return;
  // The server counts characters, where `length` and `maxlength` count UTF-16 units.
  const length = [...field.value.trim()].length;
  patch(byId(field.getAttribute("aria-describedby")), `${whole(length)} / ${whole(mostCharacters)}`);
  field.setAttribute("aria-invalid", length > mostCharacters);
}

/** Makes the form of `field` send its words, as the command that `orderOf` makes of them. */
export function sendsWords(field, button, { orderOf, whenEmpty }) {
  field.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = field.value;
    if (!typed.trim()) {
      showReceipt({ ok: false, text: whenEmpty });
      field.focus();
      return;
    }
    const saved = await command(button, orderOf(typed.trim()));
    // Anything typed while the answer was on its way is kept.
    if (saved && field.value === typed) field.value = "";
    showLength(field);
  });
  field.addEventListener("input", () => showLength(field));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit();
  });
}

export function showPowers() {
  showReadOnly(!hasToken());
  const controls = ":is(#architect, #saying) :is(button, select, textarea), #prayer button, #pause";
  for (const control of document.querySelectorAll(controls)) control.disabled = !hasToken();
}

export function showArchitect(state) {
  names = state.realms.map(({ name }) => name);
  paused = state.paused;
  mostCharacters = state.limits.characters;
  document.querySelectorAll("textarea").forEach(showLength);
  const option = (value, label) => el("option", { value, "data-key": value }, label);
  const chosen = target.value;
  patch(target, names.map((name) => option(name, name)),
    option(EVERYONE, names.length === 2 ? "both realms" : "everyone"));
  // If the chosen realm is gone, the aim must not widen to everyone by accident.
  if (target.value !== chosen) target.selectedIndex = 0;
  showAim();
  patch(kind, option("decree", "as a law"), option("say", "as a voice"),
    state.has_letters && names.map((name) => option(FORGED + name, `as ${name}`)));
  byId("intercept").hidden = !state.has_letters;
  byId("strike").hidden = !state.has_heirs;
  patch(byId("pause"), icon(paused ? "play" : "pause"), el("span", {}, paused ? "Resume" : "Pause"));
  byId("pause").classList.toggle("primary", paused);
}

sendsWords(text, byId("decree-send"), {
  orderOf: (words) => (kind.value.startsWith(FORGED)
    ? { command: "forge", from: kind.value.slice(FORGED.length), to: target.value, proposal: proposal.value, text: words }
    : { command: kind.value, to: target.value, text: words }),
  whenEmpty: "A decree needs words.",
});

target.addEventListener("change", showAim);

kind.addEventListener("change", () => {
  proposal.hidden = !kind.value.startsWith(FORGED);
});

byId("intercept").addEventListener("click", ({ currentTarget }) => {
  command(currentTarget, { command: "intercept", to: target.value });
});

byId("acts").addEventListener("click", (event) => {
  const button = event.target.closest("[data-act]");
  if (!button) return;
  const send = () => command(button, { command: "act", to: target.value, act: button.dataset.act });
  if (button.dataset.act !== "reset") {
    ignoreTaps();
    send();
    return;
  }
  patch(byId("reset-title"), "End the era of ", named(target.selectedOptions[0].text), "?");
  byId("reset-confirm").onclick = send;
  byId("reset").showModal();
});

byId("view-realms").addEventListener("click", (event) => {
  const button = event.target.closest("[data-repeal]");
  if (!button) return;
  ignoreTaps();
  const to = names[button.closest(".realm").dataset.key];
  // The law's row goes when the next state arrives, and the next law moves into its place.
  command(button, { command: "repeal", law: Number(button.dataset.repeal), to }).then(ignoreTaps);
});

byId("pause").addEventListener("click", ({ currentTarget }) => {
  command(currentTarget, { command: paused ? "resume" : "pause" });
});

for (const gesture of ["pointerdown", "keydown"]) {
  addEventListener(gesture, hideError);
}

addEventListener("click", (event) => {
  const button = event.target.closest("#acts button, #prayer button, [data-repeal]");
  if (button && performance.now() < deafUntil) event.stopPropagation();
}, { capture: true });
