import "./live-text.js";
import "./rows.js";
import "./tabs.js";
import { recover } from "./recovery.js";

const form = document.querySelector("form[data-editor]");

// The editor's own modules, which come later in the page, are then listening.
addEventListener("DOMContentLoaded", () => recover(form));

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit(form.querySelector("[name=_save]"));
});
