// The banner for what went wrong. Each source has one message, which stays until that source clears it.

import { byId, say } from "./dom.js";

const messages = new Map();

export function report(source, message = "") {
  messages.set(source, message);
  say(byId("trouble"), [...new Set(messages.values())].filter(Boolean).join(" "));
}
