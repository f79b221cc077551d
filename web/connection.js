// The line to the server: the token, the live feed and commands.

const TOKEN_KEY = "gilded-void-token";
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5_000;
const ANSWER_MS = 10_000;
// The server speaks at least every 15 seconds.
const SILENCE_MS = 40_000;

// A command is sent again for this long, which outlasts a restart of the server.
const RESEND_MS = 60_000;
const UNSENT_KEY = "gilded-void-unsent";

let token = storedToken();
let isRefused = false;

export const hasToken = () => Boolean(token) && !isRefused;
export const isTokenWrong = () => Boolean(token) && isRefused;

/** Whether the program has opened another world between two states, or begun this one anew. */
export const isAnotherWorld = (before, now) =>
  Boolean(before) && (now.world !== before.world || now.seed !== before.seed || now.tick < before.tick);

function storedToken() {
  try {
    return localStorage.getItem(TOKEN_KEY);
  } catch {
    return null;
  }
}

/** Moves a token out of the address bar, where it could be seen or shared. Says whether there was one. */
function takeToken() {
  const offered = new URLSearchParams(location.hash.slice(1)).get("token");
  if (offered === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  // Anything but printable ASCII is a mangled link, and could not be sent in a header.
  if (!/^[!-~]+$/.test(offered)) return false;
  token = offered;
  isRefused = false;
  try {
    localStorage.setItem(TOKEN_KEY, token);
  } catch {
    // Storage is blocked, so the token lasts only as long as the page.
  }
  return true;
}

export function request(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  return fetch(path, { ...options, headers, cache: "no-store", signal: AbortSignal.timeout(ANSWER_MS) });
}

/**
 * Follows the world for as long as the page is open. Each message is a whole state, so reconnecting is
 * all that catching up takes. `onStatus` hears "live", "reconnecting" or "locked".
 */
export function follow({ onState, onStatus, onToken, onResent }) {
  let socket = null;
  let timer = null;
  let retryMs = FIRST_RETRY_MS;
  let attempt = 0;
  let locked = false;

  function after(delayMs, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  }

  function hangUp() {
    attempt += 1;
    clearTimeout(timer);
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
  }

  /** On loopback anyone may read, so only the server can say that a token is wrong. */
  async function checkToken() {
    const response = await request("/api/access").catch(() => null);
    const access = response?.ok ? await response.json().catch(() => null) : null;
    if (!access) return;
    isRefused = !access.may_command;
    onToken();
  }

  function connect() {
    hangUp();
    const url = new URL("/api/live", location.origin.replace(/^http/, "ws"));
    if (token) url.searchParams.set("token", token);
    socket = new WebSocket(url);
    socket.onclose = recover;
    const checked = checkToken();
    socket.onmessage = async ({ data }) => {
      retryMs = FIRST_RETRY_MS;
      locked = false;
      after(SILENCE_MS, recover);
      await checked;
      onStatus("live");
      onState(JSON.parse(data));
    };
    after(ANSWER_MS, recover);
  }

  async function recover() {
    hangUp();
    const mine = attempt;
    if (!locked) onStatus("reconnecting");
    // A browser does not say why a socket failed, so ask again over plain HTTP.
    const response = await request("/api/state").catch(() => null);
    const state = response?.ok ? await response.json().catch(() => null) : null;
    if (mine !== attempt) return;

    locked = response?.status === 401;
    after(retryMs, connect);
    retryMs = Math.min(LAST_RETRY_MS, retryMs * 2);
    onStatus(locked ? "locked" : "reconnecting");
    if (state) onState(state);
  }

  // A phone that slept may hold a socket that looks open and is dead, so waking always starts afresh.
  document.addEventListener("visibilitychange", () => document.hidden || connect());
  addEventListener("online", connect);
  addEventListener("hashchange", () => {
    if (!takeToken()) return;
    onToken();
    connect();
  });

  takeToken();
  onToken();
  connect();
  for (const command of Object.values(unsent())) {
    const about = `Sent again from before the reload${command.text ? ` (“${command.text}”)` : ""}`;
    post(command).then((answer) => onResent({ ...answer, text: `${about}: ${answer.text}` }));
  }
}

/** The commands that have had no answer, by key. They outlast a reload of this tab. */
function unsent(change = () => {}) {
  try {
    const commands = JSON.parse(sessionStorage.getItem(UNSENT_KEY)) ?? {};
    change(commands);
    sessionStorage.setItem(UNSENT_KEY, JSON.stringify(commands));
    return commands;
  } catch {
    return {};
  }
}

/** Resolves to the response, or to null if none came in time. The key makes every try but one do nothing. */
async function deliver(command) {
  const until = Date.now() + RESEND_MS;
  unsent((commands) => { commands[command.key] = command; });
  let response = null;
  while (!response && Date.now() < until) {
    response = await request("/api/commands", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(command),
    }).catch(() => new Promise((resolve) => { setTimeout(resolve, FIRST_RETRY_MS * 2, null); }));
  }
  unsent((commands) => { delete commands[command.key]; });
  return response;
}

/** Sends a command. It resolves to `{ ok, text, id, unauthorized }`, and never rejects. */
export async function post(command) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const response = await deliver({ key, ...command });
  if (!response) {
    return { ok: false, text: "The world did not answer. Check whether this arrived before you resend it." };
  }
  const reply = await response.json().catch(() => null);
  if (response.ok) return { ok: true, id: reply?.id, text: reply?.message ?? "It is done." };
  const text = reply?.error ?? `The server answered with status ${response.status}.`;
  return { ok: false, text, unauthorized: response.status === 401 };
}
