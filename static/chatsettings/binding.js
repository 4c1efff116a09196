// Ties controls to the keys of one object. A key is written only when its own control is used, so
// that whatever the form does not know, or shows differently, stays as it was.

import { element, newId } from "../studio/controls.js";

function read(control) {
  const { holds } = control.dataset;
  if (holds === "ticks") return [...control.closest(".field").querySelectorAll(":checked")].map((box) => box.value);
  if (control.type === "checkbox") return control.checked;
  if (control.type === "number") return control.value === "" ? undefined : control.valueAsNumber;
  if (!holds) return control.value;
  const lines = control.value.split("\n").filter((line) => line.trim());
  // The server parts a line at its commas, since it knows which belong to a /pattern/.
  if (holds === "keys" && lines.length === 1 && /[,，]/.test(lines[0])) return lines[0];
  return lines.length ? lines : undefined;
}

function show(control, value) {
  if (value == null) return;
  if (control.dataset.holds === "ticks") control.checked = [value].flat().includes(control.value);
  else if (control.type === "checkbox") control.checked = ![false, 0, "false", "0"].includes(value);
  else control.value = Array.isArray(value) ? value.join("\n") : value;
}

function store(object, control) {
  const value = read(control);
  if (value === undefined) delete object[control.dataset.key];
  else object[control.dataset.key] = value;
}

function label(control) {
  const field = control.closest(".field");
  control.removeAttribute("name");
  control.id = newId();
  field.querySelector(":scope > label")?.setAttribute("for", control.id);
  const hint = field.querySelector(".helptext");
  if (hint) control.setAttribute("aria-describedby", (hint.id ||= newId()));
}

/** Returns a copy of the template's controls, which call `changed(key)` after each edit. */
export function bind(template, object, changed) {
  const root = document.importNode(template.content.firstElementChild, true);
  const controls = [...root.querySelectorAll("[data-key]")];
  const choice = root.querySelector("[data-when='type=enum'][data-key=defaultValue]");

  function offerOptions() {
    const options = ["", ...[object.enumOptions ?? []].flat()];
    choice?.replaceChildren(...options.map((value) => element("option", { value, selected: value === object.defaultValue }, value)));
  }

  /** Shows the controls that apply, and returns those that have just come or gone. */
  function reveal() {
    return controls.filter((control) => {
      const [key, wanted] = control.dataset.when?.split("=") ?? [];
      const field = control.closest(".field");
      const hidden = Boolean(key) && object[key] !== wanted;
      return field.hidden !== hidden && ((field.hidden = hidden), true);
    });
  }

  offerOptions();
  for (const control of controls) {
    label(control);
    show(control, object[control.dataset.key]);
  }
  reveal();
  root.addEventListener("input", ({ target }) => {
    if (!target.dataset.key) return;
    store(object, target);
    // A hidden control keeps what was typed in it, for when it is shown again.
    const toggled = reveal();
    for (const control of toggled) delete object[control.dataset.key];
    for (const control of toggled) if (!control.closest(".field").hidden) store(object, control);
    if (target !== choice) offerOptions();
    changed(target.dataset.key);
  });
  return root;
}
