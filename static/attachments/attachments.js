// Files that are picked, pasted or dropped upload at once, and go with the next message.

import { api, find, stamp } from "../sessions/page.js";

const tray = find("tray");
const picker = find("file-picker");

async function upload(file) {
  const [chip, part] = stamp("file-template");
  part("name").textContent = file.name;
  part("remove").onclick = () => chip.remove();
  tray.append(chip);
  const form = new FormData();
  form.append("file", file);
  const stored = await api("POST", "/attachments", form);
  if (!stored) return chip.remove();
  chip.dataset.id = stored.id;
  chip.removeAttribute("aria-busy");
}

function take(files) {
  [...files].forEach(upload);
  find("box").focus();
}

/** The files of messages that are on their way, in case one is refused. */
const sent = new Map();

export function start() {
  sent.clear();
  tray.replaceChildren();
}

/** Why a message cannot leave yet, if it would leave without its files. */
export const obstacle = () => tray.querySelector("[aria-busy]") && tray.dataset.uploading;
export const ready = () => [...tray.children].map((chip) => chip.dataset.id);

export function setAside(clientId) {
  sent.set(clientId, [...tray.children]);
  tray.replaceChildren();
}

export function settle(clientId, refused) {
  if (refused) tray.prepend(...(sent.get(clientId) ?? []));
  sent.delete(clientId);
}

find("attach").onclick = () => picker.click();
picker.onchange = () => {
  take(picker.files);
  picker.value = "";
};

find("box").addEventListener("paste", (event) => {
  // Word processors put a picture of the text beside the text itself.
  const { files, types } = event.clipboardData;
  if (!files.length || types.includes("text/plain")) return;
  event.preventDefault();
  take(files);
});

for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") take(event.dataTransfer.files);
  });
}
