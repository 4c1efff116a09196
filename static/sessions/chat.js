// The chat page: opens a chat, and hands each frame from its socket to the module that shows it.

import * as attachments from "../attachments/attachments.js";
import "./actions.js";
import * as composer from "./composer.js";
import { Connection } from "./connection.js";
import { showControls } from "./controls.js";
import { boot, find, toast } from "./page.js";
import * as panel from "./panel.js";
import * as room from "./room.js";
import { hush, speakIfWanted } from "./speech.js";
import { onSwitch, refreshList } from "./switching.js";
import * as thread from "./thread.js";

let connection;
let draftTurn;
let acknowledged;
/** Whether the list of recent chats knows that this one has gone on. */
let isListedAsNew;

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
    if (frame.revision !== boot.revision || frame.chat.mood !== boot.chat.mood) panel.refresh();
    const hasGoneOn = !isListedAsNew && arrived.length > 0 && !frame.chat.busy;
    if (hasGoneOn || frame.chat.title !== boot.chat.title) refreshList();
    isListedAsNew ||= hasGoneOn;
    Object.assign(boot, { revision: frame.revision, chat: frame.chat });
    if (!boot.chat.drafting.includes(draftTurn)) thread.showDraft(null);
    showControls();
    room.show();
  },
  draft(frame) {
    // A draft can arrive after the news that its turn has ended.
    if (frame.revision < boot.revision && !boot.chat.drafting.includes(frame.turn)) return;
    draftTurn = frame.turn;
    thread.showDraft(frame);
    room.show();
  },
  stream: ({ text }) => panel.showStream(text),
  // If the news of it is still on its way, that news puts the stored message in its place.
  sent: (frame) => (frame.revision > boot.revision ? acknowledged.push(frame) : composer.settle(frame.client_id)),
  refused: (frame) => composer.settle(frame.client_id, frame.message),
  typing: room.hear,
  presence: room.hear,
};

function enter() {
  [draftTurn, acknowledged, isListedAsNew] = [null, [], false];
  connection = new Connection({ onOpen: composer.resend, onFrame: (frame) => frames[frame.type]?.(frame) });
  showControls();
  panel.start();
  attachments.start();
  thread.start();
  room.start(connection);
  composer.start(connection);
  if (boot.notices.length) toast(boot.notices.join(" "));
}

function leave() {
  connection.close();
  panel.clear();
  hush();
}

enter();
onSwitch({ leave, enter });
setInterval(() => boot.chat.busy && connection.catchUpIfQuiet(), 4000);
