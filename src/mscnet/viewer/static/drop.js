// Photographs dropped on the page, when the viewer was started without a run.

import { about, post } from "./api.js";
import { byId, say } from "./dom.js";
import { report } from "./trouble.js";
import { forgetOrder } from "./walk.js";

let queue = Promise.resolve();

/** One upload opens its eye; several open the table. */
function analyze(uploads) {
  queue = queue.then(async () => {
    report("drop");
    let image;
    for (const [place, { name, send }] of uploads.entries()) {
      say(byId("busy"), `Analyzing ${name}${uploads.length > 1 ? ` (${place + 1} of ${uploads.length})` : ""}…`);
      image = await send().catch((error) => report("drop", `${name} was not analyzed: ${error.message}`));
    }
    say(byId("busy"), "");
    forgetOrder();
    location.hash = uploads.length === 1 && image ? new URLSearchParams({ image }) : "";
  });
}

function analyzeFiles(files) {
  if (files.length) analyze([...files].map((file) => ({ name: file.name, send: () => post("drop", { name: file.name }, file) })));
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

// Left alone, a browser would replace the page with the dropped file.
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = about.takesDrops ? "copy" : "none";
  document.body.classList.toggle("dropping", about.takesDrops);
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (about.takesDrops) analyzeFiles(event.dataTransfer.files);
});

byId("add").hidden = byId("temporary").hidden = !about.takesDrops;
for (const button of document.querySelectorAll(".choose-files")) button.onclick = () => byId("files").click();
byId("sample").onclick = () => analyze([{ name: "the sample", send: () => post("sample") }]);
byId("files").onchange = (event) => {
  analyzeFiles(event.target.files);
  event.target.value = "";
};
