// Downloads and starts the WebAssembly module, which is packed with gzip.

import init from "./module.js";

/** `onProgress` hears the bytes that have arrived, and how many there are if the host says. */
export async function loadModule(onProgress) {
  const response = await fetch("module.bin");
  if (!response.ok) throw new Error(`module.bin: status ${response.status}`);
  const total = Number(response.headers.get("Content-Length"));
  let done = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      done += chunk.length;
      onProgress(done, total);
      controller.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return init({ module_or_path: new Response(unpacked, { headers: { "Content-Type": "application/wasm" } }) });
}
