// A running world, through the same routes as the light page.

import { follow, hasToken, isAnotherWorld, isTokenWrong, post, request } from "../connection.js";

const EVENTS_PER_REQUEST = 50;
const RETRY_MS = 1_000;
/** Further behind than this, starting afresh is quicker than catching up. */
const MOST_EVENTS_BEHIND = 2_000;

async function text(path) {
  const response = await request(path);
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response.text();
}

/** Resolves once the server has answered. `notify` shows a sentence, and hides it when given none. */
export async function connect(notify) {
  let state = null;
  let status = null;
  let viewer = null;
  await new Promise((resolve) => follow({
    onState(latest) {
      if (isAnotherWorld(state, latest)) location.reload();
      state = latest;
      resolve();
    },
    onStatus(latest) {
      if (latest === status) return;
      status = latest;
      viewer?.setConnected(status === "live");
      if (status === "locked") notify("This world needs its token. Open the link that the program printed.");
    },
    onResent({ ok, text: outcome }) {
      if (!ok) notify(outcome);
    },
    onToken() {
      if (isTokenWrong()) notify("That token is wrong, so you are only watching. Open the link that the program printed.");
    },
  }));

  let shown = null;
  let isFetching = false;
  let isSending = false;

  /** A state may speak of a year, so that year's events go first. */
  async function catchUp() {
    const wanted = state;
    if (wanted.seq - viewer.seq() > MOST_EVENTS_BEHIND) location.reload();
    while (viewer.seq() < wanted.seq) {
      viewer.addEvents(await text(`/api/events?since=${viewer.seq()}&limit=${EVENTS_PER_REQUEST}`));
    }
    if (viewer.seq() === undefined) return;
    viewer.setState(JSON.stringify(wanted));
    shown = wanted;
  }

  async function send(command) {
    const answer = await post(JSON.parse(command));
    viewer.answerCommand(answer.id, answer.ok ? undefined : answer.text);
  }

  const mayCommand = hasToken();
  addEventListener("hashchange", () => mayCommand || location.reload());
  return {
    isLive: true,
    mayCommand,
    index: () => text("/api/history"),
    piece: (number) => text(`/api/history/${number}`),
    attach(opened) {
      viewer = opened;
      viewer.setState(JSON.stringify(state));
    },
    exchange() {
      if (state !== shown && status === "live" && !isFetching) {
        isFetching = true;
        catchUp().catch(() => new Promise((resolve) => { setTimeout(resolve, RETRY_MS); }))
          .finally(() => { isFetching = false; });
      }
      const command = !isSending && viewer.takeCommand();
      if (command && mayCommand) {
        isSending = true;
        send(command).finally(() => { isSending = false; });
      }
    },
  };
}
