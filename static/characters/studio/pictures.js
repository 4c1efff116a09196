// <picture-field> uploads a picture as soon as it is picked, and holds the name that it got.

import { type } from "../../studio/controls.js";
import { ask, onPick } from "./asking.js";

class PictureField extends HTMLElement {
  connectedCallback() {
    if (this.input) return;
    this.input = this.querySelector("[type=hidden]");
    this.rows = this.closest("rows-field");
    const picker = this.querySelector("[type=file]");
    picker.multiple = Boolean(this.rows);
    onPick(picker, async ([first, ...others]) => {
      if (first) await this.upload(first);
      for (const file of others) await this.rows.add().querySelector("picture-field").upload(file);
    });
    this.querySelector("button").addEventListener("click", () => type(this.input, ""));
    for (const event of ["input", "change"]) this.input.addEventListener(event, () => this.show());
    this.show();
  }

  async upload(file) {
    const data = new FormData();
    data.set("file", file);
    this.ariaBusy = true;
    const { name } = await ask(this.getAttribute("upload"), data, this.querySelector(".errorlist"));
    this.ariaBusy = false;
    if (!name) return;
    type(this.input, name);
    const title = this.closest("li")?.querySelector("[data-key=name]");
    if (title && !title.value) type(title, file.name.replace(/\.\w+$/, ""));
  }

  show() {
    const image = this.querySelector("img");
    const name = this.input.value;
    if (name) image.src = `${this.getAttribute("preview")}?${new URLSearchParams({ name })}`;
    image.hidden = !name;
    this.querySelector("button").hidden = !name || this.rows;
  }
}

customElements.define("picture-field", PictureField);
