// Says why the 3D viewer has sent the reader to this page. The address gives only a code, never the words.

{
  const reasons = new Map([
    ["webgl", "This browser gives pages no WebGL2, which the 3D island needs."],
    ["old", "This browser is too old for the 3D island."],
    ["file", "The 3D island cannot be opened as a file. Put its folder on a web server."],
    ["download", "The 3D island could not be downloaded."],
    ["history", "The 3D island could not read this history. Its files may be from different releases."],
    ["graphics", "The 3D island has stopped, because the graphics failed."],
    ["missing", "The 3D viewer is not installed beside the program. `gilded-void doctor` says how to get it."],
  ]);
  const reason = reasons.get(new URLSearchParams(location.search).get("why"));
  const notice = document.getElementById("fallback");
  if (reason) Object.assign(notice, { hidden: false, textContent: `${reason} This is the light page.` });
}
