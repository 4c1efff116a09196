// Company: who is here, who is typing, and completion after an @.

import { boot, find, isPlainEnter, say, words } from "./page.js";

const box = find("box");
const choices = find("mentions");
const typists = new Map();
const present = new Map();
let connection;
let toldAt = 0;

export function start(opened) {
  connection = opened;
  typists.clear();
  present.clear();
  show();
}

box.addEventListener("input", ({ isTrusted }) => {
  offerNames();
  if (!isTrusted || !boot.chat.is_room || Date.now() - toldAt < 1500) return;
  toldAt = Date.now();
  connection.send({ type: "typing" });
});
setInterval(show, 1000);

export function hear({ type, member, name, online }) {
  if (member === boot.me.id) return;
  if (type === "typing") typists.set(name, Date.now() + 3500);
  else present.set(member, online ? Date.now() + 90000 : 0);
  show();
}

export const stoppedTyping = (name) => typists.delete(name);
const current = (expiries) => [...expiries].filter(([, until]) => until > Date.now()).map(([key]) => key);

export function show() {
  const { chat } = boot;
  const names = [...chat.writing, ...current(typists)];
  const drafting = find("draft").childElementCount > 0;
  find("typing").hidden = drafting || !(names.length || chat.busy);
  say(find("typists"), names.length ? words.typing.replace("…", () => names.join(", ")) : "");
  say(find("presence"), chat.is_room ? words.online.replace("…", current(present).length + 1) : "");
}

function offerNames() {
  const { chat } = boot;
  const before = box.value.slice(0, box.selectionStart);
  const typed = chat.mentionable.length > 1 && before.match(/[@＠]([^@＠\n]{0,30})$/)?.[1];
  const names = typeof typed === "string" ? chat.mentionable.filter((name) => name.toLowerCase().startsWith(typed.toLowerCase())) : [];
  choices.replaceChildren(
    ...names.slice(0, 12).map((name) =>
      Object.assign(document.createElement("button"), {
        type: "button",
        className: "small",
        textContent: name,
        onclick() {
          box.setRangeText(`@${name} `, before.length - typed.length - 1, before.length, "end");
          box.dispatchEvent(new Event("input"));
          box.focus();
        },
      }),
    ),
  );
}

box.addEventListener(
  "keydown",
  (event) => {
    if (!choices.firstChild || !(isPlainEnter(event) || event.key === "Tab")) return;
    event.preventDefault();
    choices.firstChild.click();
  },
  { capture: true },
);
