// The setting that is being edited. The source field holds it; the rows edit a parsed copy.

import { element, post } from "../studio/controls.js";

export const FIELDS = "stateFieldDefinitions";
export const LISTS = [FIELDS, "regexEntries", "promptInjectionEntries"];

const source = document.querySelector("textarea[name=document]");
const name = source.form.elements.name;

const isObject = (value) => value?.constructor === Object;

/** Keeps the digits of a number that is too long for JavaScript, such as another program's id. */
function exact(key, value, context) {
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

function parse(text) {
  try {
    const parsed = JSON.parse(text, /\d{16}/.test(text) ? exact : undefined);
    return isObject(parsed) && LISTS.every((key) => (parsed[key] ?? []).every(isObject)) ? parsed : null;
  } catch {
    return null;
  }
}

/** Fires `replace` when the rows have to be drawn anew, and `change` after any edit. */
class Setting extends EventTarget {
  /** Null while the source cannot be read. */
  document = parse(source.value);

  get text() {
    return source.value;
  }

  entries(key) {
    return this.document?.[key] ?? [];
  }

  /** Call this after changing `document`. */
  write() {
    this.#show(JSON.stringify(this.document, null, 2));
    this.dispatchEvent(new Event("change"));
  }

  replace(text) {
    this.#show(text);
    this.read();
  }

  read() {
    this.document = parse(source.value);
    if (this.document?.name) name.value = this.document.name;
    this.dispatchEvent(new Event("replace"));
    this.dispatchEvent(new Event("change"));
  }

  #show(text) {
    source.value = text;
    source.closest("live-text").refresh();
    source.form.dispatchEvent(new Event("input"));
  }
}

export const setting = new Setting();

source.addEventListener("input", () => setting.read());
source.addEventListener("change", () => setting.read());
name.addEventListener("input", () => {
  if (!setting.document) return;
  setting.document.name = name.value;
  setting.write();
});

/** Asks about the setting as it is now. Whatever goes wrong comes back under `refused`. */
export async function ask(url, question = {}) {
  try {
    return await post(url, JSON.stringify({ source: source.value, ...question }));
  } catch {
    return { refused: [{ severity: "error", message: document.getElementById("problems").dataset.offline }] };
  }
}

export function listRefusal(holder, problems = []) {
  const items = problems.slice(0, 5).map(({ message }) => element("li", {}, message));
  holder.querySelector(".errorlist-live").replaceChildren(...items);
}

/** Runs `work` after a pause, and one at a time. If asked meanwhile, it runs once more. */
export function soon(work, pause) {
  let timer;
  let running = Promise.resolve();
  return (wait = pause) => {
    clearTimeout(timer);
    const mine = (timer = setTimeout(() => (running = running.then(() => mine === timer && work())), wait));
  };
}
