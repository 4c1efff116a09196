// <rows-field> shows the JSON list in its hidden input as rows, and writes their changes back.

import { newId, type } from "./controls.js";

const valueOf = (control) => (control.type === "checkbox" ? control.checked : control.value);

class Rows extends HTMLElement {
  #items = new WeakMap();

  connectedCallback() {
    if (this.input) return;
    this.input = this.querySelector(":scope > input");
    this.list = this.querySelector(":scope > ol");
    this.adder = this.querySelector(":scope > [data-add]");
    this.only = this.getAttribute("only");
    this.input.addEventListener("change", () => this.draw());
    this.adders = this.querySelectorAll(":scope > :is([data-add], [data-ready])");
    for (const button of this.adders) {
      const item = () => JSON.parse(button.dataset.ready ?? "{}");
      button.addEventListener("click", () => this.add(item()).querySelector("[data-key]:not([type=hidden])").focus());
    }
    this.list.addEventListener("input", ({ target }) => {
      if (!target.dataset.key) return;
      this.#items.get(target.closest("rows-field > ol > li"))[target.dataset.key] = valueOf(target);
      this.write();
    });
    this.list.addEventListener("click", ({ target }) => this.rearrange(target.closest("[data-move], [data-remove]")));
    this.draw();
  }

  get items() {
    return [...this.list.children].map((row) => this.#items.get(row));
  }

  draw() {
    const items = JSON.parse(this.input.value || "[]");
    this.list.replaceChildren(...items.map((item) => this.rowFor(this.only ? { [this.only]: item } : item)));
    this.announce();
  }

  add(item = {}) {
    const row = this.list.appendChild(this.rowFor(item));
    for (const control of row.querySelectorAll("[data-key]")) item[control.dataset.key] ??= valueOf(control);
    this.write();
    return row;
  }

  rowFor(item) {
    const row = document.importNode(this.querySelector(":scope > template").content.firstElementChild, true);
    for (const control of row.querySelectorAll("[name]")) {
      const key = (control.dataset.key = control.name);
      control.removeAttribute("name");
      control.id = newId();
      control.closest(".field")?.querySelector("label")?.setAttribute("for", control.id);
      if (item[key] == null) continue;
      if (control.type === "checkbox") control.checked = item[key];
      else control.value = item[key];
    }
    this.#items.set(row, item);
    return row;
  }

  rearrange(button) {
    if (!button) return;
    const row = button.closest("li");
    if ("remove" in button.dataset) {
      row.remove();
      this.adder.focus();
    } else if (button.dataset.move < 0) {
      if (row.previousElementSibling) row.after(row.previousElementSibling);
    } else if (row.nextElementSibling) row.before(row.nextElementSibling);
    this.write();
  }

  write() {
    type(this.input, JSON.stringify(this.items.map((item) => (this.only ? item[this.only] : item))));
    this.announce();
  }

  announce() {
    for (const button of this.adders) button.disabled = this.list.children.length >= this.getAttribute("most");
    this.dispatchEvent(new Event("rows:changed", { bubbles: true }));
  }
}

customElements.define("rows-field", Rows);
