// What stands around the messages: the title, a failure, the buttons under the last reply, mutes.

import { boot, find, say, stamp } from "./page.js";

export function showControls() {
  const { chat } = boot;
  document.title = `${chat.title} · RP Studio`;
  document.body.toggleAttribute("data-busy", chat.busy);
  say(find("title"), chat.title);
  say(find("mood"), chat.mood);
  find("stop").hidden = !chat.busy;
  for (const part of document.querySelectorAll(".directing")) part.classList.toggle("denied", !chat.can_direct);
  showFailure(chat.failure);
  showTail(chat);
  showMutes(chat.mutes);
}

function showFailure(failure) {
  const box = find("failure");
  box.hidden = !failure;
  say(box.querySelector(".cause"), failure?.message ?? "");
  say(box.querySelector(".detail"), failure?.detail ?? "");
  for (const remedy of box.querySelectorAll("[data-for]")) remedy.hidden = !remedy.dataset.for.split(" ").includes(failure?.cause);
}

function showTail({ busy, failure, last, speaker_mode, variants: { index, count } }) {
  find("tail").hidden = busy || Boolean(failure) || !last;
  find("continue").hidden = last !== "reply" && !speaker_mode;
  for (const button of find("tail").querySelectorAll(".redo")) button.hidden = last === "greeting";
  find("variants").hidden = count < 2;
  say(find("variant-count"), `${index + 1} / ${count}`);
  find("previous").disabled = index === 0;
  find("next").disabled = index === count - 1;
}

function showMutes(mutes) {
  find("mutes").replaceChildren(
    ...mutes.map((mute) => {
      const [element, part] = stamp("mute-template");
      part("text").textContent = mute.text;
      part("lift").dataset.mute = mute.id;
      part("lift").hidden = !mute.liftable;
      return element;
    }),
  );
}
