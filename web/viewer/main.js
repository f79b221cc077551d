// Starts the viewer, and then passes it what it asks for: pieces of the history, and news of a running world.

import { loadModule } from "./download.js";
import { Viewer } from "./module.js";
import { playOnFirstTap } from "./sound.js";

const SETTINGS_KEY = "gilded-void-settings";
const EXCHANGE_MS = 50;
const RETRY_MS = 2_000;
/** The first frames lack the fonts and the shaders. */
const FRAMES_BEFORE_SHOWING = 4;

const byId = (id) => document.getElementById(id);

function notify(sentence) {
  Object.assign(byId("notice"), { hidden: !sentence, textContent: sentence || "" });
}

addEventListener("pointerdown", () => notify());

function showProgress(done, total) {
  byId("step").textContent = `Loading the island: ${(done / 1e6).toFixed(1)} MB`;
  if (total >= done) Object.assign(byId("progress"), { max: total, value: done });
}

function storedSettings() {
  const defaults = { reduces_motion: matchMedia("(prefers-reduced-motion: reduce)").matches };
  try {
    return JSON.parse(localStorage.getItem(SETTINGS_KEY)) ?? defaults;
  } catch {
    return defaults;
  }
}

function storeSettings(settings) {
  try {
    localStorage.setItem(SETTINGS_KEY, JSON.stringify(settings));
  } catch {
    // Storage is blocked, so the settings last only as long as the page.
  }
}

/** The year that the address names, and whether it asks for a pause there. */
function linked() {
  const link = new URLSearchParams(location.hash.slice(1));
  const year = /^\d{1,9}$/.test(link.get("year")) ? Number(link.get("year")) : null;
  return { year, isPaused: link.has("paused") };
}

/** Marks an error of `read` as the history's fault, and not the network's. */
function reading(read) {
  try {
    return read();
  } catch (error) {
    throw Object.assign(error, { why: "history" });
  }
}

async function addNeededPiece(viewer, source) {
  const piece = await source.piece(viewer.neededPiece());
  reading(() => viewer.addPiece(piece));
}

/** The address always names the year shown, so that copying it shares that year. */
function showReport(report, last) {
  if (report.year !== null && (report.year !== last.year || report.is_live !== last.is_live)) {
    document.title = `Year ${report.year} · The Gilded Void`;
    history.replaceState(null, "", report.is_live ? location.pathname : `#year=${report.year}`);
  }
  if (report.words !== last.words) byId("words").textContent = report.words;
  if (JSON.stringify(report.settings) !== JSON.stringify(last.settings)) storeSettings(report.settings);
}

function keepExchanging(viewer, source, fallBack) {
  let [last, frames, isFetching] = [{}, 0, false];

  async function fetchPiece() {
    isFetching = true;
    try {
      await addNeededPiece(viewer, source);
      notify();
    } catch (error) {
      if (error.why) fallBack(error.why);
      notify("Those years could not be downloaded. This page keeps trying.");
      await new Promise((resolve) => { setTimeout(resolve, RETRY_MS); });
    }
    isFetching = false;
  }

  setInterval(() => {
    if (!isFetching && viewer.neededPiece() !== undefined) fetchPiece();
    source.exchange();
    const report = JSON.parse(viewer.takeReport() ?? null);
    if (!report) return;
    if (report.has_failed) fallBack("graphics");
    showReport(report, last);
    last = report;
    if (report.year !== null && ++frames === FRAMES_BEFORE_SHOWING) byId("loading").hidden = true;
  }, EXCHANGE_MS);
}

export async function main(fallBack) {
  const link = linked();
  const { connect } = await import(`./${document.body.dataset.source}.js`);
  const [source, { memory }] = await Promise.all([connect(notify), loadModule(showProgress)]);
  byId("step").textContent = "Building the island";
  const index = await source.index();
  const viewer = reading(() => new Viewer(index));
  while (!reading(() => viewer.open())) await addNeededPiece(viewer, source);

  // A panic in the module ends as such an error.
  addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && fallBack("graphics"));
  byId("island").addEventListener("webglcontextlost", () => fallBack("graphics"));
  addEventListener("hashchange", () => linked().year !== null && location.reload());
  // For the benchmark, and for anyone who looks in the console.
  window.viewerMemory = memory;

  // Where a browser imitates a phone, this size ignores the pixel ratio, and every touch would land too far out.
  delete ResizeObserverEntry.prototype.devicePixelContentBoxSize;
  source.attach(viewer);
  const { isLive, mayCommand } = source;
  viewer.start(JSON.stringify({ canvas: "#island", ...link, isLive, mayCommand, settings: storedSettings() }));
  playOnFirstTap(viewer);
  keepExchanging(viewer, source, fallBack);
}
