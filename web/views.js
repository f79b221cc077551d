// The tabs of a small screen. On a wide one the style sheet shows every view at once.

import { byId } from "./dom.js";

const tabs = [...byId("views").querySelectorAll("button")];
const viewOf = (tab) => tab.getAttribute("aria-controls");

export function showView(id) {
  for (const tab of tabs) {
    tab.setAttribute("aria-current", viewOf(tab) === id);
    byId(viewOf(tab)).classList.toggle("shown", viewOf(tab) === id);
  }
}

for (const tab of tabs) tab.addEventListener("click", () => showView(viewOf(tab)));
