// <preset-views> shows a preset as a form or as Markdown. The server turns each into the other.

import { element, fill } from "../../studio/controls.js";
import { ask } from "./asking.js";

class PresetViews extends HTMLElement {
  connectedCallback() {
    this.editing = this.querySelector("[name=source-editing]");
    this.buttons = this.querySelectorAll(":scope > .segments > button");
    for (const button of this.buttons) {
      button.addEventListener("click", () => button.value !== this.editing.value && this.convert());
    }
    this.editing.addEventListener("change", () => this.show());
    this.querySelector("[name=source-source]").addEventListener("change", () => this.show());
    const picker = this.editing.form.elements.from_preset;
    picker?.addEventListener("input", () => picker.value && this.convert({ load: picker.value }));
    this.show();
  }

  async convert(extra = {}) {
    const data = new FormData(this.editing.form);
    for (const [name, value] of Object.entries(extra)) data.set(name, value);
    const errors = element("ul", { className: "errorlist" });
    this.inert = true;
    const { values } = await ask(this.getAttribute("convert"), data, errors);
    this.inert = false;
    this.querySelector("[data-errors]").replaceChildren(values ? "" : errors);
    if (!values) return;
    fill(this, values);
    this.editing.dispatchEvent(new Event("input", { bubbles: true }));
    if (!extra.load) this.querySelector("[aria-pressed=true]").focus();
  }

  show() {
    this.setAttribute("editing", this.editing.value);
    this.toggleAttribute("has-header", /^\s*---+\n\s*[\w#]/.test(this.querySelector("[name=source-source]").value));
    for (const button of this.buttons) button.ariaPressed = button.value === this.editing.value;
  }
}

customElements.define("preset-views", PresetViews);
