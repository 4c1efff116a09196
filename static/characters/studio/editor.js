import "./pictures.js";
import "./preset.js";
import { ask, onPick } from "./asking.js";
import { linkSource } from "./source.js";

const form = document.querySelector("form[data-editor]");
const field = (name) => form.querySelector(`[data-field=${name}]`);
const copyOf = (id) => document.getElementById(id).content.cloneNode(true);

// A prompt may use the fields of whichever chat settings are mounted at the moment.

form.addEventListener("live-text:check", ({ detail }) => {
  const mounted = form.elements.settings?.value ?? document.getElementById("setting-ids").textContent;
  detail.options.settings = [...JSON.parse(mounted)].filter(Boolean);
});
field("settings")?.addEventListener("rows:changed", () => {
  for (const text of form.querySelectorAll("live-text")) text.refresh();
});

if (form.elements.json) {
  linkSource(form);
  field("settings").querySelector("legend").after(copyOf("settings-notes"));
  field("visibility").append(copyOf("sharing-notes"));
}

document.querySelector("[data-share]")?.addEventListener("click", () => {
  const panel = field("visibility").closest("[data-tab]");
  panel.parentElement.open(panel);
  form.elements.visibility.focus();
});

const copier = form.querySelector("[data-copied]");
if (copier) {
  // There is no clipboard on a page that is served without HTTPS to another device.
  copier.hidden = !navigator.clipboard;
  copier.addEventListener("click", async () => {
    await navigator.clipboard.writeText(copier.previousElementSibling.href);
    copier.textContent = copier.dataset.copied;
  });
}

if (field("memory_blocks")) {
  const rows = field("memory_blocks").querySelector("rows-field");
  rows.append(copyOf("block-files"));
  const picker = rows.querySelector(":scope > label > input");
  onPick(picker, async (files) => {
    const data = new FormData();
    for (const file of files) data.append("files", file);
    for (const { label } of rows.items) data.append("taken", label);
    const answer = await ask(picker.dataset.url, data, rows.querySelector(":scope > .errorlist"));
    for (const row of answer.rows ?? []) rows.add(row);
  });
}

if (field("cast")) {
  const brought = [...JSON.parse(document.getElementById("brought").textContent)];
  const offers = field("cast").appendChild(document.createElement("div"));
  const lists = (name, id) => JSON.parse(form.elements[name].value).includes(id);
  const offer = ({ setting, note }) => {
    const line = copyOf("bringing");
    line.querySelector("span").textContent = note;
    line.querySelector("button").addEventListener("click", () => field("settings").querySelector("rows-field").add({ pick: setting }));
    return line;
  };
  const show = () => offers.replaceChildren(...brought.filter((one) => lists("cast", one.persona) && !lists("settings", one.setting)).map(offer));
  form.addEventListener("rows:changed", show);
  show();
}
