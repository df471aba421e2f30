// Accepting or excluding the eye on show, with a note. Every change is sent at once, and in order.

import { about, post } from "./api.js";
import { byId } from "./dom.js";
import { report } from "./trouble.js";

const TYPING_PAUSE_MS = 400;
const note = byId("note"), buttons = [byId("accept"), byId("exclude")];

const unsaved = new Map(); // by image
let shown, typing, sending = Promise.resolve();

export const allSaved = () => sending;
export const isUnsaved = (image) => unsaved.has(image);

export function showReview(row) {
  finishTyping();
  const stored = { image: row.image, verdict: row.review ?? "", note: row.review_note ?? "" };
  shown = unsaved.get(row.image) ?? stored;
  note.value = shown.note;
  draw(unsaved.has(row.image) ? "Not saved yet" : "");
}

export const setVerdict = (verdict) => change({ verdict });

export function finishTyping() {
  if (typing) change({});
}

/** Also tries again those that failed. */
export function sendUnsaved() {
  sending = sending.then(async () => {
    for (const review of [...unsaved.values()]) await send(review);
  });
}

function change(changes) {
  clearTimeout(typing);
  typing = null;
  shown = { ...shown, note: note.value, ...changes };
  unsaved.set(shown.image, shown);
  draw("Saving…");
  sendUnsaved();
}

async function send(review) {
  try {
    await post("review", { image: review.image, verdict: review.verdict }, review.note, { keepalive: true });
    if (unsaved.get(review.image) === review) unsaved.delete(review.image);
    if (review === shown && !typing) draw("Saved");
    if (!unsaved.size) report("review");
  } catch (error) {
    if (review === shown) draw("Not saved");
    report("review", `The review of ${review.image} is not saved: ${error.message}`);
  }
}

function draw(state) {
  for (const button of buttons) button.ariaPressed = button.value === shown.verdict;
  byId("saved").textContent = state;
}

byId("review").hidden = about.takesDrops;
for (const button of buttons) button.onclick = () => setVerdict(button.value === shown.verdict ? "" : button.value);
note.maxLength = about.longestNote;
note.onblur = finishTyping;
note.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(finishTyping, TYPING_PAUSE_MS);
  draw("Saving…");
};
addEventListener("beforeunload", (event) => {
  finishTyping();
  if (unsaved.size) event.preventDefault();
});
