// <studio-tabs> turns its <section data-tab="Label"> children into tabs.

import { element, newId } from "./controls.js";

class Tabs extends HTMLElement {
  connectedCallback() {
    if (this.panels) return;
    this.panels = [...this.querySelectorAll(":scope > [data-tab]")];
    if (this.panels.length < 2) return;
    this.memory = `tab:${this.closest("form")?.id}:${this.panels[0].dataset.tab}`;
    this.tabs = this.panels.map((panel, index) => this.tabFor(panel, index));
    const list = element("div", { role: "tablist" }, ...this.tabs);
    list.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) this.show((this.shown + step + this.tabs.length) % this.tabs.length).focus();
    });
    this.prepend(list);

    const faulty = this.panels.findIndex((panel) => panel.querySelector(".errorlist li"));
    const cameBack = this.closest("[data-saved], [data-refused]") || performance.getEntriesByType("navigation")[0]?.type === "reload";
    const last = cameBack ? Number(sessionStorage.getItem(this.memory)) : 0;
    this.show(faulty >= 0 ? faulty : Math.min(last, this.tabs.length - 1));
  }

  tabFor(panel, index) {
    const tab = element("button", { type: "button", role: "tab", id: newId() }, panel.dataset.tab);
    Object.assign(panel, { role: "tabpanel", id: panel.id || newId() });
    panel.setAttribute("aria-labelledby", tab.id);
    tab.setAttribute("aria-controls", panel.id);
    tab.classList.toggle("faulty", Boolean(panel.querySelector(".errorlist li")));
    tab.addEventListener("click", () => this.show(index));
    return tab;
  }

  open(panel) {
    this.show(this.panels.indexOf(panel));
  }

  show(shown) {
    this.shown = shown;
    sessionStorage.setItem(this.memory, shown);
    this.tabs.forEach((tab, index) => {
      Object.assign(tab, { ariaSelected: index === shown, tabIndex: index === shown ? 0 : -1 });
      this.panels[index].hidden = index !== shown;
    });
    const tab = this.tabs[shown];
    tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
    this.panels[shown].dispatchEvent(new Event("tab:shown", { bubbles: true }));
    return tab;
  }
}

customElements.define("studio-tabs", Tabs);
