// The chat page: takes frames from the socket and hands each part to the module that shows it.

import * as actions from "./actions.js";
import * as composer from "./composer.js";
import { Connection } from "./connection.js";
import { boot, find, stamp } from "./page.js";
import * as panel from "./panel.js";
import * as room from "./room.js";
import { speakIfWanted } from "./speech.js";
import * as thread from "./thread.js";

let { revision, chat } = boot;
let draftTurn = null;
const acknowledged = [];

const frames = {
  changes(frame) {
    const arrived = (frame.items ?? []).filter((item) => item.kind === "message" && !thread.items.has(item.id));
    thread.apply(frame);
    for (const item of arrived) {
      composer.settle(item.client_id);
      if (item.mine) continue;
      room.stoppedTyping(item.sender);
      find("announcer").textContent = `${item.sender}: ${thread.textOf(item)}`;
      if (item.source !== "user") speakIfWanted(item);
    }
    for (const sent of acknowledged.splice(0)) composer.settle(sent.client_id);
    if (frame.revision !== revision || frame.chat.mood !== chat.mood) panel.refresh();
    ({ revision, chat } = frame);
    if (!chat.drafting.includes(draftTurn)) find("draft").replaceChildren();
    showChat();
  },
  draft(frame) {
    // A draft can arrive after the news that its turn has ended.
    if (frame.revision < revision && !chat.drafting.includes(frame.turn)) return;
    draftTurn = frame.turn;
    find("draft").replaceChildren(...(frame.html ? [thread.draw({ ...frame, kind: "message", source: "character" })] : []));
    room.update(chat);
  },
  stream({ text }) {
    find("raw-stream").hidden = false;
    find("raw-stream").lastElementChild.textContent = text;
  },
  // If the news of it is still on its way, that news puts the stored message in its place.
  sent: (frame) => (frame.revision > revision ? acknowledged.push(frame) : composer.settle(frame.client_id)),
  refused: (frame) => composer.settle(frame.client_id, frame.message),
  typing: room.hear,
  presence: room.hear,
};

function showChat() {
  document.title = `${chat.title} · RP Studio`;
  document.body.toggleAttribute("data-busy", chat.busy);
  find("title").textContent = chat.title;
  find("mood").textContent = chat.mood;
  find("stop").hidden = !(chat.busy && chat.can_direct);

  const failure = find("failure");
  failure.hidden = !chat.failure;
  failure.querySelector(".cause").textContent = chat.failure?.message ?? "";
  failure.querySelector(".detail").textContent = chat.failure?.detail ?? "";

  find("tail").hidden = chat.busy || !chat.can_direct || Boolean(chat.failure) || !chat.last;
  find("continue").hidden = chat.last !== "reply" && !chat.speaker_mode;
  for (const button of find("tail").querySelectorAll(".redo")) button.hidden = chat.last === "greeting";
  const { index, count } = chat.variants;
  find("variants").hidden = count < 2;
  find("variant-count").textContent = `${index + 1} / ${count}`;
  find("previous").disabled = index === 0;
  find("next").disabled = index === count - 1;

  showMutes();
  actions.update(chat);
  room.update(chat);
}

function showMutes() {
  find("mutes").replaceChildren(
    ...chat.mutes.map((mute) => {
      const [element, part] = stamp("mute-template");
      part("text").textContent = mute.text;
      part("lift").dataset.mute = mute.id;
      part("lift").hidden = !mute.liftable;
      return element;
    }),
  );
}

thread.apply(boot);
if (boot.spotlight) thread.spotlight(boot.spotlight);
showChat();

const connection = new Connection({
  revision: () => revision,
  onOpen: composer.resend,
  onFrame: (frame) => frames[frame.type]?.(frame),
});
composer.start(connection);
room.start(connection);
setInterval(() => chat.busy && connection.catchUp(), 4000);
