// <live-text syntax="template" options='{"place": "rule"}'><textarea></textarea></live-text>
// The server reads the text; this shows what it found.

import { element, newId, post } from "./controls.js";
import { moved, offsetsIn, paint, underline } from "./painting.js";

const parts = document.getElementById("live-text");
const PAUSE_MS = 200;
/** A longer text would be too slow to colour on every key. Its problems are still listed. */
const PAINTED_CHARACTERS = 60_000;

const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    target.isInSight = isIntersecting;
    if (isIntersecting && target.isStale) target.check();
  }
});

class LiveText extends HTMLElement {
  spans = [];
  reading = { words: {}, fixes: [] };
  isStale = true;

  connectedCallback() {
    sight.observe(this);
    if (this.area) return;
    this.area = this.querySelector("textarea");
    this.append(parts.content.cloneNode(true));
    const find = (selector) => this.querySelector(selector);
    Object.assign(this, {
      mirror: find("pre"), words: find(".live-words"), tags: find(".live-tags"), fixer: find("[data-fix]"),
      problems: find(".live-problems"), tester: find(".live-tester"),
    });
    this.mirror.after(this.area);
    this.problems.id = newId();
    this.area.setAttribute("aria-describedby", `${this.area.getAttribute("aria-describedby") ?? ""} ${this.problems.id}`.trim());
    if (!["template", "prompt"].includes(this.getAttribute("syntax"))) Object.assign(this.area, { spellcheck: false, autocapitalize: "off" });

    this.area.addEventListener("input", (event) => this.edited(event));
    this.area.addEventListener("change", () => this.text !== this.area.value && this.refresh());
    this.area.addEventListener("keydown", (event) => this.choose(event));
    this.area.addEventListener("click", () => this.suggest());
    this.tester.addEventListener("input", () => this.checkSoon());
    this.fixer.addEventListener("click", () => this.fix());
    // Pressing a button must not take the caret, or a phone's keyboard, away from the text.
    find(".live-bar").addEventListener("mousedown", (event) => event.preventDefault());
    this.text = this.area.value;
    this.draw();
  }

  disconnectedCallback() {
    sight.unobserve(this);
  }

  /** Call this when the text was set from script, or when what it may refer to has changed. */
  refresh() {
    if (this.text !== this.area.value) this.spans = [];
    this.text = this.area.value;
    this.draw();
    this.isStale = true;
    if (this.isInSight) this.checkSoon();
  }

  edited({ isComposing }) {
    this.spans = moved(this.spans, this.text, this.area.value);
    this.text = this.area.value;
    this.fixer.disabled = true;
    this.draw();
    if (!isComposing) this.suggest();
    this.checkSoon();
  }

  draw() {
    const plain = this.classList.toggle("plain", this.text.length > PAINTED_CHARACTERS);
    this.mirror.replaceChildren(plain ? "" : paint(this.text, this.spans));
  }

  checkSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.check(), PAUSE_MS);
  }

  async check() {
    this.isStale = false;
    this.asking?.abort();
    const { signal } = (this.asking = new AbortController());
    const text = this.area.value;
    const options = JSON.parse(this.getAttribute("options") || "{}");
    if (!this.tester.hidden) options.sample = this.tester.querySelector("textarea").value;
    this.dispatchEvent(new CustomEvent("live-text:check", { bubbles: true, detail: { options } }));
    try {
      const question = JSON.stringify({ syntax: this.getAttribute("syntax"), text, options });
      const reading = await post(parts.dataset.url, question, signal);
      if (text === this.area.value) this.show(reading);
    } catch {
      if (!signal.aborted) this.problems.replaceChildren(element("li", { className: "faint" }, parts.dataset.offline));
    }
  }

  show(reading) {
    const offset = offsetsIn((this.text = this.area.value));
    const inUnits = (spans) => spans.map(([start, end, value]) => [offset(start), offset(end), value]);
    const placed = reading.problems.filter(({ start }) => start !== null);
    const hadTags = JSON.stringify(this.reading.tags);
    this.reading = { ...reading, fixes: inUnits(reading.fixes) };
    this.spans = [...inUnits(reading.highlights), ...placed.map((p) => underline(this.text, offset(p.start), p.severity))];
    this.draw();
    this.area.ariaInvalid = reading.problems.some(({ severity }) => severity === "error");
    Object.assign(this.fixer, { hidden: !reading.fixes.length, disabled: false });
    this.problems.replaceChildren(...reading.problems.slice(0, 10).map((problem) => this.problemFor(problem, offset)));
    if (hadTags !== JSON.stringify(reading.tags)) this.tags.replaceChildren(...reading.tags.map((tag) => this.buttonFor(tag)));
    this.showMatches(reading.matches);
    this.dispatchEvent(new CustomEvent("live-text:checked", { bubbles: true, detail: reading }));
  }

  problemFor({ severity, message, line, start }, offset) {
    const where = line && this.text.includes("\n") ? `${parts.dataset.line.replace("{line}", line)} · ` : "";
    const button = element("button", { type: "button" }, where + message);
    button.addEventListener("click", () => {
      if (start !== null) this.area.setSelectionRange(offset(start), offset(start));
      this.area.focus();
    });
    return element("li", { className: severity }, button);
  }

  buttonFor([label, before, after]) {
    const button = element("button", { type: "button", title: before + after }, label);
    button.addEventListener("click", () => {
      const { selectionStart: start, selectionEnd: end } = this.area;
      this.replace(start, end, before + (after && this.text.slice(start, end)) + after);
      const caret = after ? start + before.length + end - start : start + before.length;
      this.area.setSelectionRange(caret, caret);
      this.suggest();
    });
    return button;
  }

  showMatches(matches) {
    this.tester.hidden = !matches;
    const groupsOf = (groups) => groups.map((text, n) => element("span", {}, element("code", {}, `$${n}`), ` ${text}`));
    this.tester.querySelector("ol").replaceChildren(...(matches ?? []).map((groups) => element("li", {}, ...groupsOf(groups))));
    this.tester.querySelector("[data-no-match]").hidden = matches?.length || !this.tester.querySelector("textarea").value;
  }

  replace(start, end, text) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    // Unlike setting the value, this can be undone.
    document.execCommand("insertText", false, text);
  }

  fix() {
    const { fixes } = this.reading;
    const [first, last] = [fixes[0][0], fixes.at(-1)[1]];
    const fixed = fixes.map(([, end, plain], n) => plain + this.text.slice(end, fixes[n + 1]?.[0] ?? last));
    this.replace(first, last, fixed.join(""));
  }

  // Completion

  suggest() {
    const caret = this.area.selectionStart;
    const tag = /\{\{([^{}\n]*)$/.exec(this.text.slice(Math.max(caret - 500, 0), caret))?.[1];
    const isQuoted = tag?.split(/["']/).length % 2 === 0;
    const typed = tag === undefined || isQuoted ? null : /\w*$/.exec(tag)[0];
    const fits = ([word]) => word.toLowerCase().startsWith(typed.toLowerCase()) && word !== typed;
    const words = typed === null ? [] : Object.entries(this.reading.words).filter(fits).slice(0, 30);
    this.words.replaceChildren(...words.map(([word, hint]) => {
      const option = element("button", { type: "button", role: "option", tabIndex: -1, id: newId() }, word, element("small", {}, hint));
      option.addEventListener("click", () => this.complete(caret - typed.length, caret, word, tag === typed));
      return option;
    }));
    this.words.hidden = !words.length;
    this.select(typed && words.length ? 0 : -1);
  }

  complete(start, end, word, isFirst) {
    const takesMore = ["if", "elseif", "when", "expr", "set", "command"].includes(word);
    const isClosed = /^[^{\n]*\}\}/.test(this.text.slice(end));
    const rest = /^\w*/.exec(this.text.slice(end, end + 100))[0];
    const closing = isFirst && !isClosed ? "}}" : "";
    this.replace(start, end + rest.length, word + (takesMore ? " " : "") + closing);
    if (takesMore) this.area.setSelectionRange(start + word.length + 1, start + word.length + 1);
    this.suggest();
  }

  select(index) {
    this.selected = index;
    [...this.words.children].forEach((option, n) => (option.ariaSelected = n === index));
    const option = this.words.children[index];
    if (!option) return this.area.removeAttribute("aria-activedescendant");
    this.area.setAttribute("aria-activedescendant", option.id);
    this.words.scrollLeft = option.offsetLeft - this.words.offsetLeft;
  }

  choose(event) {
    if (this.words.hidden || event.isComposing) return;
    const count = this.words.children.length;
    if (event.key === "ArrowDown") this.select((this.selected + 1) % count);
    else if (event.key === "ArrowUp") this.select((Math.max(this.selected, 0) + count - 1) % count);
    else if (["Enter", "Tab"].includes(event.key) && this.selected >= 0) this.words.children[this.selected].click();
    else {
      // The caret may be about to move. Typing brings the suggestions back.
      this.words.hidden = true;
      return this.select(-1);
    }
    event.preventDefault();
  }
}

customElements.define("live-text", LiveText);
