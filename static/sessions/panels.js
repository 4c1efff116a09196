// Status panels: HTML and CSS that the server has cleaned, each in a shadow tree of its own.
// The page's policy forbids inline style, so the styles are set through the CSS object model.

const MOST_SHEETS = 50;
const sheets = new Map();

/** One panel's sheet is usually in every message of a chat. */
function sheetOf(css) {
  if (!sheets.has(css)) {
    if (sheets.size === MOST_SHEETS) sheets.delete(sheets.keys().next().value);
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    sheets.set(css, sheet);
  }
  return sheets.get(css);
}

/** Authors set a dark ground and count on their own theme's light text. Ours may be either. */
function keepReadable(root) {
  const pageInk = getComputedStyle(root.host.parentElement).color;
  const inks = [...root.querySelectorAll("*")].map((element) => {
    const { color, backgroundImage, backgroundColor } = getComputedStyle(element);
    const grounds = `${backgroundImage} ${backgroundColor}`.match(/rgba?\([^)]*\)/g) ?? [];
    const solid = grounds.map((one) => one.match(/[\d.]+/g).map(Number)).find(([, , , alpha = 1]) => alpha >= 0.5);
    if (color !== pageInk || !solid) return null;
    return [element, 0.3 * solid[0] + 0.59 * solid[1] + 0.11 * solid[2] < 140 ? "#f3efe8" : "#211c18"];
  });
  for (const [element, ink] of inks.filter(Boolean)) element.style.color = ink;
}

customElements.define(
  "rp-panel",
  class extends HTMLElement {
    connectedCallback() {
      const template = this.querySelector("template");
      if (!template) return;
      // The shadow's host is a child, since the author's `:host` rules could unclip this element.
      const host = document.createElement("div");
      const root = host.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [sheetOf(this.dataset.css)];
      root.append(template.content);
      for (const element of root.querySelectorAll("[data-style]")) element.style.cssText = element.dataset.style;
      template.replaceWith(host);
      Object.assign(this.style, { display: "block", contain: "layout paint", overflow: "auto hidden" });
      // What is drawn may cover this element, but never the buttons that follow it.
      for (const button of this.querySelectorAll("button")) {
        this.after(button);
        button.prepend("🖼 ");
        button.onclick = () => this.#showPictures(root, button);
      }
      root.addEventListener("click", ({ target }) => this.#choose(target.closest("button[data-send]")));
      keepReadable(root);
    }

    #showPictures(root, button) {
      for (const picture of root.querySelectorAll("img[data-remote]")) {
        if (picture.dataset.host !== button.dataset.host) continue;
        Object.assign(picture, { referrerPolicy: "no-referrer", src: picture.dataset.remote });
      }
      button.remove();
    }

    /** The page hears of no button inside the shadow tree, so a stand-in is pressed outside it. */
    #choose(option) {
      if (!option) return;
      const standIn = this.appendChild(document.createElement("button"));
      standIn.dataset.send = option.dataset.send;
      standIn.click();
      standIn.remove();
    }
  },
);
