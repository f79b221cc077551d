// A finished history, in files beside this page.

async function text(path) {
  // A site that is exported again keeps its file names.
  const response = await fetch(path, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response.text();
}

export const connect = async () => ({
  isLive: false,
  mayCommand: false,
  index: () => text("history/index.json"),
  piece: (number) => text(`history/${number}.json`),
  attach() {},
  exchange() {},
});
