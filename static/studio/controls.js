// Reading and filling the named controls of a form, or of a part of one.

const UNTYPED = new Set(["file", "submit", "button"]);

function controls(root) {
  return [...root.querySelectorAll("input[name], select[name], textarea[name]")].filter(
    (control) => !UNTYPED.has(control.type) && control.name !== "csrfmiddlewaretoken",
  );
}

const isTicked = (control) => control.type === "checkbox" || control.type === "radio";

/** Each name with the list of values that the form would post under it. */
export function valuesIn(root) {
  const values = {};
  for (const control of controls(root)) {
    values[control.name] ??= [];
    if (control.multiple) values[control.name].push(...[...control.selectedOptions].map((o) => o.value));
    else if (!isTicked(control) || control.checked) values[control.name].push(control.value);
  }
  return values;
}

/** Puts values back. Each control that changes gets a `change` event that does not bubble. */
export function fill(root, values) {
  for (const control of controls(root)) {
    const wanted = values[control.name];
    if (!wanted) continue;
    if (isTicked(control)) control.checked = wanted.includes(control.value);
    else if (control.multiple) for (const o of control.options) o.selected = wanted.includes(o.value);
    else if (control.value !== wanted[0]) control.value = wanted[0] ?? "";
    else continue;
    control.dispatchEvent(new Event("change"));
  }
}

/** Sets a control from script, as if it had been typed in. */
export function type(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

let lastId = 0;
export const newId = () => `studio-${++lastId}`;

export async function post(url, body, signal) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "error" });
  if (!response.ok && response.status !== 422) throw new Error(`${url} answered ${response.status}`);
  return response.json();
}
