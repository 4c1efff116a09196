// Lists all that is wrong with the setting, and takes the creator to each place.

import { element } from "../studio/controls.js";
import { ask, setting, soon } from "./setting.js";

const list = document.getElementById("problems");
const SHOWN = 6;

function place(problem) {
  const [, listKey, index, key] = /^(\w+)\[(\d+)\]\.?(\w*)/.exec(problem.path ?? "") ?? [];
  const entry = setting.entries(listKey)[index];
  return { ...problem, key, entry, rows: entry && document.querySelector(`entry-list[key=${listKey}]`) };
}

function showSource() {
  const tabs = document.querySelector("studio-tabs");
  tabs.show(tabs.panels.indexOf(document.getElementById("source"))).focus();
}

function itemFor({ severity, message, advice, entry, key, rows }) {
  const owner = entry && message === advice ? entry.displayName || entry.id || rows.getAttribute("untitled") : "";
  const button = element("button", { type: "button" }, owner ? `${owner}: ${message}` : message);
  button.addEventListener("click", () => (entry ? rows.reveal(entry, key) : showSource()));
  return element("li", { className: severity }, button);
}

const check = soon(async () => {
  const { text } = setting;
  const answer = await ask(list.dataset.url);
  if (text !== setting.text) return;
  const problems = (answer.problems ?? answer.refused).map(place);
  const rest = problems.length > SHOWN ? [element("li", { className: "faint" }, `+ ${problems.length - SHOWN}`)] : [];
  list.replaceChildren(...problems.slice(0, SHOWN).map(itemFor), ...rest);
  const byEntry = Map.groupBy(problems.filter(({ entry }) => entry), ({ entry }) => entry);
  for (const rows of document.querySelectorAll("entry-list")) rows.showProblems(byEntry);
}, 700);

setting.addEventListener("change", () => check());
check(0);
