// The message box. What is typed survives a reload, and so does what is sent but not yet stored.

import * as attachments from "../attachments/attachments.js";
import { boot, find, hasKeyboard, isPlainEnter, toast, words } from "./page.js";
import { draw, items, showLatest, textOf } from "./thread.js";

const box = find("box");
const saved = (name) => `${name}:${boot.me.id}:${boot.api}`;
let outbox;
let connection;
let quote;

export function start(opened) {
  const typedEarly = connection ? "" : box.value;
  connection = opened;
  outbox = new Map(JSON.parse(localStorage.getItem(saved("outbox"))) ?? []);
  find("pending").replaceChildren();
  outbox.forEach(showPending);
  replyTo(null);
  box.placeholder = words.writeAs.replace("…", () => boot.me.sender);
  write(typedEarly || (localStorage.getItem(saved("typed")) ?? ""));
  if (hasKeyboard) box.focus();
}

export function write(text) {
  box.value = text;
  box.dispatchEvent(new Event("input"));
}

export function send(text) {
  const obstacle = [...text].length > boot.limit ? words.tooLong : attachments.obstacle();
  if (obstacle) toast(obstacle);
  const attachment_ids = attachments.ready();
  if (obstacle || !(text.trim() || attachment_ids.length)) return false;
  const client_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const frame = { type: "send", text, client_id, quote_id: quote?.id, attachment_ids };
  connection.send(frame);
  attachments.setAside(client_id);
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
  attachments.settle(clientId, refusal);
  if (!refusal) return;
  replyTo(items.get(frame.quote_id));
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
  keep("outbox", outbox.size ? JSON.stringify([...outbox]) : "");
}

function keep(name, text) {
  if (text) localStorage.setItem(saved(name), text);
  else localStorage.removeItem(saved(name));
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
  keep("typed", box.value);
  box.style.height = "";
  if (box.value) box.style.height = `${box.scrollHeight}px`;
});
