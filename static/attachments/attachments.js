// Files that are picked, pasted or dropped upload at once, and go with the next message.

import { extras } from "../sessions/composer.js";
import { api, find, stamp, toast } from "../sessions/page.js";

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

extras.push((frame) => {
  const ready = [...tray.querySelectorAll("[data-id]")];
  frame.attachment_ids = ready.map((chip) => chip.dataset.id);
  ready.forEach((chip) => chip.remove());
});

// Ahead of the composer's own handler, so that a message does not leave without its files.
document.addEventListener(
  "submit",
  (event) => {
    if (event.target.id !== "composer" || !tray.querySelector("[aria-busy]")) return;
    event.preventDefault();
    event.stopPropagation();
    toast(tray.dataset.uploading);
  },
  { capture: true },
);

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
