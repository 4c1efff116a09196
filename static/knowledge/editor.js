import { linkSource } from "../characters/studio/source.js";

const form = document.querySelector("form[data-editor]");
const note = form.querySelector("[data-edited]");
const showNote = () => note && (note.hidden = !form.elements.edited.value && !form.elements.json_is_newer.value);

linkSource(form);
form.addEventListener("tab:shown", showNote);
addEventListener("load", showNote);
