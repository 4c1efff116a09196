// Going from one chat to another without loading a page, and the list of recent chats.

import { boot, fetchPart, find, readBoot } from "./page.js";

const CHAT = /^\/chats\/[0-9a-f-]{36}\/$/;
const sidebar = find("sidebar");

/** `leave` and `enter` are called on either side of the moment at which `boot` becomes the next chat's. */
export function onSwitch({ leave, enter }) {
  globalThis.navigation?.addEventListener("navigate", (event) => {
    const { pathname, search } = new URL(event.destination.url);
    if (!event.canIntercept || event.hashChange || event.navigationType === "reload" || !CHAT.test(pathname)) return;
    const opening = fetch(`${pathname}opening/${search}`, { signal: event.signal })
      .then((response) => (response.ok ? response.text() : ""))
      .catch(() => "");

    async function handler() {
      const parts = Object.assign(document.createElement("template"), { innerHTML: await opening }).content;
      if (event.signal.aborted) return;
      // A whole load shows whatever went wrong, and brings a newer site or another language.
      if (parts.getElementById("boot")?.dataset.frame !== find("boot").dataset.frame) return location.reload();
      // A field reports what was typed as it loses the focus, and that belongs to the chat being left.
      document.activeElement?.blur();
      leave();
      for (const dialog of document.querySelectorAll("dialog:modal")) dialog.close();
      for (const popover of [sidebar, find("toast")]) popover.togglePopover(false);
      for (const part of [...parts.children]) find(part.id).replaceWith(part);
      readBoot();
      enter();
      markCurrent();
      refreshList();
    }
    event.intercept({ handler, focusReset: "manual", scroll: "manual" });
  });
}

function markCurrent() {
  for (const link of find("recent").querySelectorAll("a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
}

let timer;
/** After a pause, so that it never holds up the chat itself. */
export function refreshList(pause = 500) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const html = !document.hidden && sidebar.checkVisibility() && (await fetchPart(boot.recent));
    // A link that is replaced under a finger or the focus would not be followed.
    if (!html || find("recent").matches(":active, :has(:focus-visible)")) return;
    find("recent").innerHTML = html;
    markCurrent();
  }, pause);
}

sidebar.addEventListener("toggle", ({ newState }) => newState === "open" && refreshList(0));
document.addEventListener("visibilitychange", () => refreshList(0));
markCurrent();
// The list arrives without its previews.
refreshList();
