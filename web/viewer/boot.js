// Checks that this browser can show the island, and sends it to the light page if not. It is no module, because
// a page that is opened as a file cannot load one.

{
  const lightPage = document.body.dataset.source === "live" ? "../" : "light.html";
  document.getElementById("light").href = lightPage;

  /** `why` is one of the codes in fallback.js. The light page needs any token that the link has. */
  const fallBack = (why) => location.replace(`${lightPage}?why=${why}${location.hash}`);

  if (location.protocol === "file:") {
    fallBack("file");
  } else if (!window.WebAssembly || !window.DecompressionStream) {
    fallBack("old");
  } else if (!document.createElement("canvas").getContext("webgl2")) {
    fallBack("webgl");
  } else {
    import("./main.js").then(({ main }) => main(fallBack)).catch((error) => {
      console.error(error);
      fallBack(error.why ?? "download");
    });
  }
}
