// <entry-list key="regexEntries"> shows one of the setting's lists. A row gets its controls only
// when it is opened, so that a lorebook of thousands opens at once.

import { element } from "../studio/controls.js";
import { bind } from "./binding.js";
import { FIELDS, LISTS, setting } from "./setting.js";

const PAGE = 100;
const BLANKS = {
  stateFieldDefinitions: { id: "", displayName: "", type: "number", defaultValue: 0, minValue: 0, maxValue: 100 },
  // For every reader, so that what a new rule hides is not read aloud either.
  regexEntries: { title: "", search: "", replace: "", targetChannels: ["user", "character", "system", "speech"] },
  promptInjectionEntries: { title: "", template: "" },
};

function freeId(label, own) {
  const stem = label.toLowerCase().match(/[a-z][a-z0-9]*/g)?.join("_") ?? "field";
  const taken = new Set(setting.entries(FIELDS).filter((field) => field !== own).map((field) => field.id));
  let id = stem;
  for (let n = 2; taken.has(id); n++) id = `${stem}_${n}`;
  return id;
}

const sets = (entry) => /\{\{\s*set\b/i.test(entry.replace ?? entry.onUse ?? "");

class EntryList extends HTMLElement {
  #rows = new WeakMap();
  #problems = new Map();
  /** New fields, whose id follows their label until somebody types one. */
  #unnamed = new WeakSet();

  connectedCallback() {
    this.key = this.getAttribute("key");
    this.list = this.querySelector("ol");
    this.search = this.querySelector("[type=search]");
    this.search.addEventListener("input", () => this.draw());
    this.search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    this.on("add", () => this.insert(structuredClone(BLANKS[this.key]), this.entries.length));
    this.on("more", () => this.draw(this.length * 3));
    this.on("undo", () => this.insert(...this.removed));
    setting.addEventListener("replace", () => this.reset());
    this.reset();
  }

  on(name, act, root = this) {
    root.querySelector(`[data-${name}]`).addEventListener("click", act);
  }

  get entries() {
    return setting.entries(this.key);
  }

  reset() {
    this.querySelector("[data-unreadable]").hidden = Boolean(setting.document);
    this.querySelector("[data-readable]").hidden = !setting.document;
    this.removed = null;
    this.options?.remove();
    const options = this.querySelector("template[data-options]");
    if (options && setting.document) this.options = this.appendChild(bind(options, setting.document, () => setting.write()));
    this.draw(PAGE);
  }

  /** Shows the first `length` entries that the search finds, and any others that are open. */
  draw(length = this.length) {
    this.length = length;
    const wanted = this.search.value.toLowerCase();
    const holds = (entry) => Object.values(entry).join("\n").toLowerCase().includes(wanted);
    const found = new Set((wanted ? this.entries.filter(holds) : this.entries).slice(0, length + 1));
    const shown = this.entries.filter((entry) => found.has(entry) || this.#rows.get(entry)?.body);
    const focused = document.activeElement;
    this.list.replaceChildren(...shown.map((entry) => this.rowFor(entry)));
    if (this.list.contains(focused)) focused.focus();
    this.search.hidden = this.entries.length < 10 && !wanted;
    this.querySelector("[data-more]").hidden = found.size <= length;
    this.querySelector("[data-more] .tag").textContent = `${shown.length} / ${this.entries.length}`;
    this.querySelector("[data-undo]").hidden = !this.removed;
  }

  rowFor(entry) {
    if (this.#rows.has(entry)) return this.#rows.get(entry);
    const row = document.importNode(this.querySelector("template[data-row]").content.firstElementChild, true);
    this.#rows.set(entry, row);
    this.on("open", () => (row.body ? this.close(row) : this.open(entry)), row);
    for (const button of row.querySelectorAll("[data-move]")) {
      button.addEventListener("click", () => this.move(entry, Number(button.dataset.move)));
    }
    row.querySelector("[role=switch]")?.addEventListener("input", ({ target }) => {
      entry.enabled = target.checked;
      this.edited(entry);
    });
    this.summarise(entry);
    return row;
  }

  summarise(entry) {
    const row = this.#rows.get(entry);
    const [title, detail] = row.querySelector("[data-open]").children;
    const keys = [entry.keys ?? []].flat().join(", ");
    const search = this.getAttribute({ "^": "at-start", $: "at-end" }[entry.search]) ?? entry.search;
    title.textContent = entry.displayName || entry.title || this.getAttribute("untitled");
    detail.textContent = String(this.key === FIELDS ? entry.id : search || entry.condition || keys || entry.template || "").slice(0, 120);
    row.querySelector("[role=switch]")?.toggleAttribute("checked", entry.enabled !== false);
    row.classList.toggle("off", entry.enabled === false);
    this.mark(entry);
  }

  open(entry) {
    const row = this.rowFor(entry);
    if (row.body) return row;
    row.body = bind(this.querySelector("template[data-body]"), entry, (key) => this.edited(entry, key));
    row.body.addEventListener("live-text:check", (event) => Object.assign(event.detail.options, this.context(entry, event.target)));
    this.on("copy", () => this.insert(JSON.parse(JSON.stringify(entry)), this.entries.indexOf(entry) + 1), row.body);
    this.on("remove", () => this.drop(entry), row.body);
    if (entry.keys) row.body.querySelector("[data-key=keys]").closest("details").open = true;
    row.append(row.body);
    row.querySelector("[data-open]").ariaExpanded = true;
    this.mark(entry);
    if (!row.isConnected) this.draw();
    return row;
  }

  close(row) {
    row.body = row.body.remove();
    row.querySelector("[data-open]").ariaExpanded = false;
  }

  /** What the server needs to check one text: its entry, the fields, and whatever sets them. */
  context(entry, live) {
    const { key } = live.querySelector("[data-key]").dataset;
    const waits = /\{\{\s*when\b/i.test(entry[key]);
    const others = (list) => setting.entries(list).filter((one) => one !== entry && (list === FIELDS || (waits && sets(one))));
    const part = Object.fromEntries(LISTS.map((list) => [list, others(list)]));
    part[this.key].unshift(entry);
    const place = { replace: "rule", onUse: "on-use" }[key] ?? (entry.conditionType === "regex" ? "regex-injection" : "injection");
    const fields = part[FIELDS].map((field) => String(field.id));
    return { place, fields, within: { document: { version: 1, ...part }, entries: this.key, key } };
  }

  edited(entry, key) {
    const row = this.#rows.get(entry);
    if (key === "id") this.#unnamed.delete(entry);
    if (key === "displayName" && this.#unnamed.has(entry)) {
      row.querySelector("[data-key=id]").value = entry.id = freeId(entry.displayName, entry);
    }
    this.summarise(entry);
    setting.write();
    for (const live of document.querySelectorAll("entry-list live-text")) live.refresh();
  }

  insert(entry, index) {
    if (this.key === FIELDS && !entry.id) this.#unnamed.add(entry);
    (setting.document[this.key] ??= []).splice(index, 0, entry);
    this.removed = null;
    setting.write();
    const row = this.open(entry);
    this.draw();
    row.querySelector("[data-key]").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  drop(entry) {
    const index = this.entries.indexOf(entry);
    this.removed = [this.entries.splice(index, 1)[0], index];
    setting.write();
    this.draw();
    this.querySelector("[data-undo]").focus();
  }

  move(entry, step) {
    const index = this.entries.indexOf(entry);
    if (!this.entries[index + step]) return;
    this.entries.splice(index + step, 0, ...this.entries.splice(index, 1));
    setting.write();
    this.draw(this.length + (index === this.length));
  }

  /** `problems` are by entry, each with the `key` that it is about. */
  showProblems(problems) {
    const before = this.#problems;
    this.#problems = problems;
    for (const entry of [...before.keys(), ...problems.keys()]) if (this.#rows.has(entry)) this.mark(entry);
  }

  mark(entry) {
    const row = this.#rows.get(entry);
    const problems = this.#problems.get(entry) ?? [];
    row.dataset.severity = problems[0]?.severity ?? "";
    for (const note of row.querySelectorAll("[data-note]")) note.remove();
    for (const { key, severity, advice } of row.body ? problems : []) {
      const control = this.controlFor(row, key);
      // A live text shows its own problems, once there is any text.
      if (control?.closest("live-text") && control.value) continue;
      const note = element("p", { className: severity }, advice);
      note.dataset.note = "";
      (control?.closest(".field") ?? row.body.firstElementChild).append(note);
    }
  }

  controlFor(row, key) {
    return [...row.querySelectorAll(".field:not([hidden]) [data-key]")].find((control) => control.dataset.key === key);
  }

  reveal(entry, key) {
    const tabs = this.closest("studio-tabs");
    tabs.show(tabs.panels.indexOf(this.parentElement));
    const row = this.open(entry);
    const control = this.controlFor(row, key) ?? row.querySelector("[data-open]");
    control.closest("details")?.setAttribute("open", "");
    control.focus();
  }
}

customElements.define("entry-list", EntryList);
