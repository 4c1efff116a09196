// Reading messages aloud with the browser's own voices.

import { api, find } from "./page.js";

const always = find("read-aloud");
always.checked = localStorage.getItem("read-aloud") === "true";
always.onchange = () => {
  localStorage.setItem("read-aloud", always.checked);
  hush();
};

let hasSpoken = false;
/** Merely touching `speechSynthesis` starts the system's speech service. */
export const hush = () => hasSpoken && speechSynthesis.cancel();

export async function speak(item) {
  const answer = await api("GET", `/messages/${item.id}/speech`);
  if (!answer?.text) return;
  const utterance = new SpeechSynthesisUtterance(answer.text);
  utterance.lang = /\p{Script=Han}/u.test(answer.text) ? "zh-CN" : "en";
  hasSpoken = true;
  speechSynthesis.speak(utterance);
}

export const speakIfWanted = (item) => always.checked && speak(item);
