// Plays the viewer's mixer. A browser allows sound only after a tap or a key.

const SAMPLE_RATE = 48_000;
const BLOCK_FRAMES = 2_400;
/** The mixer shares its thread with the frames, so it stays this far ahead of the speakers. */
const AHEAD_SECONDS = 0.3;

export function playOnFirstTap(viewer) {
  const samples = new Float32Array(2 * BLOCK_FRAMES);
  let context = null;
  let playedUntil = 0;

  function fill() {
    playedUntil = Math.max(playedUntil, context.currentTime);
    while (playedUntil < context.currentTime + AHEAD_SECONDS) {
      viewer.renderSound(samples);
      const buffer = context.createBuffer(2, BLOCK_FRAMES, SAMPLE_RATE);
      for (const channel of [0, 1]) buffer.copyToChannel(samples.filter((_, at) => at % 2 === channel), channel);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(playedUntil);
      playedUntil += BLOCK_FRAMES / SAMPLE_RATE;
    }
  }

  function start() {
    if (!context) {
      context = new AudioContext({ sampleRate: SAMPLE_RATE });
      setInterval(fill, 1_000 * BLOCK_FRAMES / SAMPLE_RATE);
      // A hidden tab's timers are too slow to keep up.
      document.addEventListener("visibilitychange", () => (document.hidden ? context.suspend() : context.resume()));
    }
    context.resume();
  }

  for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, start, { capture: true });
}
