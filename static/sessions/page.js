// What the chat's modules share: the page's elements, its words, and the HTTP API.

export const find = (id) => document.getElementById(id);
export const boot = JSON.parse(find("boot").textContent);
export const words = find("words").dataset;

/** A copy of a <template>, and a way to reach its parts by class. */
export function stamp(id) {
  const element = find(id).content.firstElementChild.cloneNode(true);
  return [element, (name) => element.querySelector(`.${name}`)];
}

let toastTimer;
export function toast(text) {
  const element = find("toast");
  element.textContent = text;
  element.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.hidePopover(), 6000);
}

/** Call a route of this chat. A refusal is shown to the person, and the answer is then null. */
export async function api(method, path, body) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  try {
    const response = await fetch(boot.api + path, { method, headers, body });
    const answer = response.status === 204 ? {} : await response.json();
    if (response.ok) return answer;
    toast(answer.detail);
  } catch {
    toast(words.unreachable);
  }
  return null;
}

/** Enter, but not the Enter that accepts an input method's candidate. Safari marks that one 229. */
export const isPlainEnter = (event) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;

export const hasKeyboard = matchMedia("(pointer: fine)").matches;

/** Open a dialog's form, and resolve to what was filled in, or to null if it was dismissed. */
export function ask(id, values = {}) {
  const dialog = find(id);
  const form = dialog.querySelector("form");
  form.reset();
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? Object.fromEntries(new FormData(form)) : null);
  });
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) target.closest("dialog").close();
});

document.addEventListener("keydown", (event) => {
  if (!event.target.matches("dialog textarea") || !hasKeyboard || !isPlainEnter(event)) return;
  event.preventDefault();
  event.target.form.querySelector(".primary").click();
});
