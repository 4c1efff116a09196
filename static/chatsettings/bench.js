// The rehearsal bench. The page keeps the script; the server plays all of it after every change.

import { type } from "../studio/controls.js";
import { ask, listRefusal, setting, soon } from "./setting.js";

const bench = document.getElementById("bench");
const find = (name) => bench.querySelector(`[data-${name}]`);
const [speaker, message] = [find("say").querySelector("select"), find("say").querySelector("textarea")];
const kept = document.querySelector("[name=rehearsals]");
const saved = () => JSON.parse(kept.value || "[]") ?? [];

let steps = [];
/** The steps that are on show, as JSON. */
let shown = "";
/** The moment of a saved rehearsal, so that dates in it come out the same. */
let moment = {};

export function cast() {
  const user = find("user").value.trim() || find("user").defaultValue;
  const names = find("characters").value.split(/[,，、]/).map((name) => name.trim());
  const characters = [...new Set(names.filter((name) => name && name !== user))];
  return { user, characters: characters.length ? characters : [find("characters").defaultValue], language: document.documentElement.lang };
}

let playing = cast();

function recast() {
  const [before, after] = [playing, (playing = cast())].map(({ user, characters }) => [user, ...characters]);
  const renamed = (name) => (after.includes(name) || !before.includes(name) ? name : (after[before.indexOf(name)] ?? after[1]));
  for (const step of steps) step.by &&= renamed(step.by);
  speaker.replaceChildren(...after.map((name) => new Option(name)), new Option(speaker.dataset.director, "system"));
}

const play = soon(async () => {
  const asked = JSON.stringify(steps);
  const answer = await ask(bench.dataset.url, { rehearsal: { ...playing, ...moment, steps }, saved: saved() });
  if (asked !== JSON.stringify(steps)) return;
  listRefusal(bench, answer.refused && steps.length ? [{ message: bench.dataset.broken }, answer.refused[0]] : []);
  find("performance").inert = Boolean(answer.refused);
  for (const part of bench.querySelectorAll("[data-when-played]")) part.hidden = !steps.length;
  showSaved(answer.saved ?? []);
  if (answer.refused) return;
  const { field } = document.activeElement.dataset;
  find("performance").innerHTML = answer.html;
  find("performance").querySelector(`[data-field="${field}"]`)?.focus();
  if (!field && asked !== shown) showNews();
  shown = asked;
}, 700);

/** Scrolls to where a test went wrong, or else to the last line. Beside the editor, the bench scrolls whole. */
function showNews() {
  const lines = [...bench.querySelectorAll(".performance > ol > li")];
  const line = lines.find((one) => one.querySelector(".error")) ?? lines.at(-1);
  for (const pane of line ? [find("performance"), bench] : []) {
    pane.scrollTop += line.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  }
}

function setSteps(next) {
  steps = next;
  play(0);
}

export function load(rehearsal) {
  find("user").value = rehearsal.user;
  find("characters").value = rehearsal.characters.join(", ");
  find("keep").querySelector("input").value = rehearsal.name ?? "";
  recast();
  moment = { now: rehearsal.now, language: rehearsal.language ?? playing.language };
  setSteps(rehearsal.steps ?? []);
}

function keep(rehearsals) {
  type(kept, JSON.stringify(rehearsals));
  play(0);
}

function showSaved(outcomes) {
  const holder = find("saved-tests");
  holder.hidden = !saved().length;
  holder.querySelector("ul").replaceChildren(...saved().map((rehearsal, index) => {
    const item = document.importNode(holder.querySelector("template").content.firstElementChild, true);
    const faults = outcomes[index]?.faults.length;
    item.querySelector(".passes").hidden = faults !== 0;
    item.querySelector(".fails").hidden = !faults;
    item.querySelector("[data-load]").append(rehearsal.name);
    item.querySelector("[data-load]").addEventListener("click", () => load(rehearsal));
    item.querySelector("[data-drop]").addEventListener("click", () => keep(saved().toSpliced(index, 1)));
    return item;
  }));
}

find("say").addEventListener("submit", (event) => {
  event.preventDefault();
  setSteps([...steps, { say: message.value, by: speaker.value, random: Math.random() }]);
  message.value = "";
});
message.addEventListener("keydown", (event) => {
  // Safari reports the Enter that accepts an input method's candidate only by its old code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  if (matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  find("say").requestSubmit();
});
find("performance").addEventListener("change", ({ target }) => {
  const value = target.type === "checkbox" ? target.checked : target.value || null;
  setSteps([...steps, { set: { [target.dataset.field]: value } }]);
});
find("back").addEventListener("click", () => setSteps(steps.slice(0, -1)));
find("clear").addEventListener("click", () => load(cast()));
find("cast").addEventListener("change", () => (recast(), play(0)));
find("keep").addEventListener("submit", async (event) => {
  event.preventDefault();
  const name = event.target.querySelector("input").value.trim();
  const answer = await ask(bench.dataset.url, { rehearsal: { ...playing, ...moment, steps, name } });
  if (answer.refused) return listRefusal(bench, answer.refused);
  keep([...saved().filter((other) => other.name !== name), answer.recording]);
  load(answer.recording);
});
kept.addEventListener("change", () => play(0));
setting.addEventListener("change", () => play());

recast();
play(0);
