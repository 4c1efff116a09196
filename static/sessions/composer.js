// The message box. What is typed survives a reload, and so does what is sent but not yet stored.

import { boot, find, hasKeyboard, isPlainEnter, toast, words } from "./page.js";
import { draw, showLatest, textOf } from "./thread.js";

const box = find("box");
const saved = (name) => `${name}:${boot.me.id}:${boot.api}`;
const outbox = new Map(JSON.parse(localStorage.getItem(saved("outbox"))) ?? []);
let connection;
let quote = null;

/** Other modules add to a message here: each is called with the frame about to be sent. */
export const extras = [];

export function start(opened) {
  connection = opened;
  write(box.value || (localStorage.getItem(saved("typed")) ?? ""));
  outbox.forEach(showPending);
  if (hasKeyboard) box.focus();
}

export function write(text) {
  box.value = text;
  box.dispatchEvent(new Event("input"));
}

export function send(text) {
  if ([...text].length > boot.limit) {
    toast(words.tooLong);
    return false;
  }
  const client_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const frame = { type: "send", text, client_id, quote_id: quote?.id };
  extras.forEach((add) => add(frame));
  if (!text.trim() && !frame.attachment_ids?.length) return false;
  connection.send(frame);
  outbox.set(client_id, frame);
  keepOutbox();
  showPending(frame);
  replyTo(null);
  showLatest();
  return true;
}

/** The server stores each client id once, so sending everything again is safe. */
export const resend = () => outbox.forEach((frame) => connection.send(frame));

export function settle(clientId, refusal) {
  const frame = outbox.get(clientId);
  if (!frame) return;
  outbox.delete(clientId);
  keepOutbox();
  find(`pending-${clientId}`).remove();
  if (!refusal) return;
  toast(refusal);
  write([frame.text, box.value].filter(Boolean).join("\n"));
}

export function replyTo(item) {
  quote = item;
  find("quoting").hidden = !item;
  if (!item) return;
  find("quoted").textContent = `${item.sender}: ${textOf(item)}`;
  box.focus();
}

function keepOutbox() {
  localStorage.setItem(saved("outbox"), JSON.stringify([...outbox]));
}

function showPending({ text, client_id }) {
  const element = draw({ ...boot.me, id: null, kind: "message", source: "user", mine: true, html: "" });
  element.id = `pending-${client_id}`;
  element.querySelector(".body").textContent = text;
  find("pending").append(element);
}

find("composer").onsubmit = (event) => {
  event.preventDefault();
  if (send(box.value)) write("");
  box.focus();
};
find("unquote").onclick = () => replyTo(null);

// On a touch screen Enter is the only way to break a line, so there the button sends.
box.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || !hasKeyboard || !isPlainEnter(event)) return;
  event.preventDefault();
  find("composer").requestSubmit();
});

box.addEventListener("input", () => {
  localStorage.setItem(saved("typed"), box.value);
  box.style.height = "";
  if (box.value) box.style.height = `${box.scrollHeight}px`;
});
