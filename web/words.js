// How the page quotes minds and writes numbers.

import { el } from "./dom.js";

const MISSING = "–";

/** A mind's words, with the program's opener dimmed and any label beside them. */
export function quote(words, tag = "p") {
  if (!words || !(words.label || words.parts.some((part) => part.opener || part.text))) return null;
  return el(tag, { class: "words", dir: "auto" },
    words.parts.flatMap((part) => [el("span", { class: "opener" }, part.opener), part.text]),
    words.label && [" ", el("bdi", { class: "label" }, words.label)]);
}

/** A name set apart, so that a right-to-left one cannot reorder the sentence around it. */
export const named = (name) => el("bdi", {}, name);

export const realmClass = (index) => (index == null ? "tone-muted" : `realm-${index}`);

export const whole = (number) => (number == null ? MISSING : Math.round(number).toLocaleString("en"));
export const decimal = (number, places = 2) => number?.toFixed(places).replace("-", "−") ?? MISSING;
export const percent = (share) => (share == null ? MISSING : `${Math.round(share * 100)}%`);
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const listed = (items) => new Intl.ListFormat("en").format(items.map(String));
