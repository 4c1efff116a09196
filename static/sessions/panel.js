// The side panel. The server draws it; it is fetched again after each change while it is open.

import { api, boot, fetchPart, find, toast, words } from "./page.js";

const panel = find("panel");
const content = find("panel-content");
const wide = matchMedia("(width >= 62rem)");
let timer;
let edits = 0;

async function load() {
  const asked = edits;
  const html = await fetchPart(boot.panel);
  if (html === null) return toast(words.unreachable);
  if (asked !== edits) return; // It would undo, on the screen, an edit that it knows nothing of.
  const focused = content.contains(document.activeElement) && document.activeElement;
  if (focused && focused.matches("input:not([type=checkbox], [type=range])") && focused.value !== focused.defaultValue) return;
  const opened = [...content.querySelectorAll("details[open]")].map(({ id }) => id);
  content.innerHTML = html;
  for (const id of opened) find(id)?.setAttribute("open", "");
  if (focused) find(focused.id)?.focus();
}

/** Waits a moment, so that the reply's first words never queue behind the panel. */
export function refresh() {
  clearTimeout(timer);
  if (panel.open) timer = setTimeout(load, 150);
}

function open() {
  if (wide.matches) panel.open = true;
  else panel.showModal();
  load();
}

export const toggle = () => (panel.open ? panel.close() : open());

export function clear() {
  content.replaceChildren();
  showStream("");
}

export function start() {
  if (wide.matches && boot.show_panel) open();
  else panel.close();
}

export function showStream(text) {
  find("raw-stream").hidden = !text;
  find("raw-stream").lastElementChild.textContent = text;
}

panel.addEventListener("click", ({ target }) => target === panel && !wide.matches && panel.close());
wide.onchange = () => panel.close();

content.addEventListener("input", ({ target }) => {
  if (target.type === "range") target.parentElement.querySelector("output").value = target.value;
});

content.addEventListener("change", async ({ target }) => {
  if (!target.dataset.field) return;
  const value = target.type === "checkbox" ? target.checked : target.value;
  target.defaultValue = target.value;
  clearTimeout(timer);
  edits++;
  await api("PATCH", "/state", { values: { [target.dataset.field]: value } });
  refresh();
});
