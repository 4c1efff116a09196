// Two ways to add to a setting without its forms: pasting JSON, and describing it to the model.

import { cast, load } from "./bench.js";
import { ask, listRefusal, setting } from "./setting.js";

const [paste, describe] = ["paste", "describe"].map((id) => document.getElementById(id));
const proposal = describe.querySelector("[data-proposal]");

function toggle(panel, open = panel.hidden) {
  panel.hidden = !open;
  const button = document.querySelector(`[data-opens=${panel.id}]`);
  button.ariaExpanded = open;
  (open ? panel.querySelector("textarea") : button).focus();
}

function finish(panel, source) {
  setting.replace(source);
  panel.querySelector("textarea").value = "";
  toggle(panel, false);
}

for (const panel of [paste, describe]) {
  document.querySelector(`[data-opens=${panel.id}]`).addEventListener("click", () => toggle(panel));
}
const follow = () => location.hash === "#describe" && toggle(describe, true);
addEventListener("hashchange", follow);
follow();

paste.querySelector("[data-ask]").addEventListener("click", async () => {
  const answer = await ask(paste.dataset.url, { pasted: paste.querySelector("textarea").value });
  listRefusal(paste, answer.refused);
  if (answer.source) finish(paste, answer.source);
});

// A source that was pasted with its code fence is taken out of it, so that the rows can read it.
setting.addEventListener("replace", async () => {
  const { text } = setting;
  if (setting.document || !/^\s*(```|~~~)/m.test(text)) return;
  const { source } = await ask(paste.dataset.url);
  if (source && text === setting.text) setting.replace(source);
});

let drafted = null;

describe.querySelector("[data-ask]").addEventListener("click", async ({ currentTarget: button }) => {
  const waiting = describe.querySelector("[data-waiting]");
  const { text } = setting;
  [button.disabled, waiting.hidden, proposal.hidden] = [true, false, true];
  listRefusal(describe);
  const answer = await ask(describe.dataset.url, { wish: describe.querySelector("textarea").value, rehearsal: cast() });
  [button.disabled, waiting.hidden, proposal.hidden] = [false, true, !answer.source];
  listRefusal(describe, answer.refused);
  proposal.querySelector("[data-body]").innerHTML = answer.html ?? "";
  drafted = { ...answer, from: text };
});

proposal.querySelector("[data-accept]").addEventListener("click", () => {
  if (drafted.from !== setting.text) return listRefusal(describe, [{ message: proposal.dataset.outdated }]);
  proposal.hidden = true;
  finish(describe, drafted.source);
  load(drafted.recording);
});
proposal.querySelector("[data-reject]").addEventListener("click", () => (proposal.hidden = true));
