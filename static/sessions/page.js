// What the chat's modules share: the chat that is open, the page's elements and words, and the API.

export const find = (id) => document.getElementById(id);
export const words = find("words").dataset;
export const hasKeyboard = matchMedia("(pointer: fine)").matches;

/** The chat that is open. The socket's news keeps its `revision` and `chat` current. */
export let boot;
export const readBoot = () => (boot = JSON.parse(find("boot").textContent));
readBoot();

/** A copy of a <template>, and a way to reach its parts by class. */
export function stamp(id) {
  const element = find(id).content.firstElementChild.cloneNode(true);
  return [element, (name) => element.querySelector(`.${name}`)];
}

/** Rewriting the same text would lay the page out again, and make a screen reader repeat it. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

let toastTimer;
export function toast(text) {
  const element = find("toast");
  element.textContent = text;
  element.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.hidePopover(), 6000);
}

find("toast").onclick = ({ target }) => target.hidePopover();

/** What was begun in one chat must not go on in the next, so once that is open this never resolves. */
async function whileHere(work) {
  const asked = boot;
  const outcome = await work;
  return asked === boot ? outcome : new Promise(() => {});
}

/** Call a route of this chat. A refusal is shown to the person, and the answer is then null. */
export async function api(method, path, body) {
  const headers = { "X-CSRFToken": boot.token };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const read = async (response) => [response.ok, response.status === 204 ? {} : await response.json()];
  const failed = () => [false, { detail: words.unreachable }];
  const [ok, answer] = await whileHere(fetch(boot.api + path, { method, headers, body }).then(read).catch(failed));
  if (!ok) toast(answer.detail);
  return ok ? answer : null;
}

/** A part of the page as the server draws it, or null. A redirect leads to the sign-in page. */
export function fetchPart(address) {
  const read = (response) => (response.ok && !response.redirected ? response.text() : null);
  return whileHere(fetch(address).then(read).catch(() => null));
}

/** Enter, but not the Enter that accepts an input method's candidate. Safari marks that one 229. */
export const isPlainEnter = (event) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;

/** Open a dialog's form, and resolve to what was filled in, or to null if it was dismissed. */
export function ask(id, values = {}) {
  const dialog = find(id);
  const form = dialog.querySelector("form");
  form.reset();
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  dialog.returnValue = "";
  dialog.showModal();
  const closed = new Promise((resolve) => (dialog.onclose = resolve));
  return whileHere(closed.then(() => (dialog.returnValue ? Object.fromEntries(new FormData(form)) : null)));
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) target.closest("dialog").close();
});

document.addEventListener("keydown", (event) => {
  if (!event.target.matches("dialog textarea") || !hasKeyboard || !isPlainEnter(event)) return;
  event.preventDefault();
  event.target.form.querySelector(".primary").click();
});
