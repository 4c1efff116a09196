// Every button with a `data-do`: in the header, under the last reply, and in a message's menu.

import { replyTo, send, write } from "./composer.js";
import { api, ask, boot, fetchPart, find, toast, words } from "./page.js";
import * as panel from "./panel.js";
import { speak } from "./speech.js";
import { itemOf, textOf } from "./thread.js";

const menu = find("message-menu");
let chosen;

const onMessage = (method, path = "", body) => api(method, `/messages/${chosen.id}${path}`, body);

async function tell(answer) {
  if (!answer) return;
  find("answer-text").textContent = answer.text;
  find("answer").showModal();
}

const actions = {
  stop: () => api("POST", "/stop"),
  regenerate: () => api("POST", "/regenerate"),
  continue: () => api("POST", "/continue"),
  previous: () => api("PUT", "/variant", { index: boot.chat.variants.index - 1 }),
  next: () => api("PUT", "/variant", { index: boot.chat.variants.index + 1 }),
  speakNext: ({ seat }) => api("POST", `/cast/${seat}/speak`),
  unmute: ({ mute }) => api("DELETE", `/mutes/${mute}`),
  togglePanel: panel.toggle,
  whySilent: async () => tell(await api("GET", "/silence")),

  async steer() {
    const fields = await fetchPart(boot.steer);
    if (fields === null) return toast(words.unreachable);
    find("steer-fields").innerHTML = fields;
    const form = await ask("steer-dialog");
    if (form) await api("POST", "/regenerate", { ...form, profile_id: form.profile_id || null });
  },
  async rename() {
    const form = await ask("rename-dialog", { title: boot.chat.title });
    if (form) await api("PATCH", "", form);
  },
  async narrate() {
    let form = { text: "" };
    while ((form = await ask("narrate-dialog", form))) {
      if (await api("POST", "/messages", { ...form, as_system: true })) break;
    }
  },
  async ghostwrite() {
    toast(words.ghostwriting);
    const answer = await api("POST", "/suggestion", { hint: find("box").value });
    if (!answer) return;
    find("toast").hidePopover();
    write(answer.text);
    find("box").focus();
  },
  async deleteChat() {
    const form = await ask("delete-dialog");
    if (form && (await api("DELETE", `?keep_memories=${"keep" in form}`))) location.assign(boot.chats);
  },

  options(_, button) {
    chosen = { ...itemOf(button), followed: Boolean(button.closest("li").nextElementSibling) || !find("newer").hidden };
    button.classList.add("chosen");
    menu.addEventListener("close", () => button.classList.remove("chosen"), { once: true });
    for (const choice of menu.querySelectorAll("[data-if]")) {
      const flag = choice.dataset.if;
      choice.hidden = Boolean(chosen[flag.replace("!", "")]) === flag.startsWith("!");
    }
    for (const link of menu.querySelectorAll("[data-href]")) link.href = link.dataset.href + chosen.id;
    menu.showModal();
  },
  quote: () => replyTo(chosen),
  copy: () => navigator.clipboard.writeText(textOf(chosen)).then(() => toast(words.copied)),
  speak: () => speak(chosen),
  hide: () => onMessage("PATCH", "", { hidden: !chosen.hidden }),
  pin: () => onMessage("PATCH", "", { pinned: !chosen.pinned }),
  remove: () => confirm(words.confirmDelete) && onMessage("DELETE"),
  rewind: () => confirm(words.confirmRewind) && onMessage("POST", "/rewind"),
  retryRules: (_, button) => api("POST", `/messages/${itemOf(button).id}/retry-rules`),

  async edit() {
    let form = await onMessage("GET", "/source");
    // A refused edit opens again with what was typed.
    while (form && (form = await ask("edit-dialog", form))) {
      if (await onMessage("PATCH", "", form)) break;
    }
  },
  async branch() {
    const branch = await onMessage("POST", "/branch");
    if (branch) location.assign(branch.url);
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { do: action, send: option, picture } = button.dataset;
  if (option) send(option);
  if (picture) button.replaceWith(Object.assign(new Image(), { referrerPolicy: "no-referrer", alt: button.textContent, src: picture }));
  if (!action) return;
  if (menu.contains(button)) menu.close();
  actions[action](button.dataset, button);
});

// In an empty box the arrows have no text to move through.
find("box").addEventListener("keydown", (event) => {
  if (event.target.value || event.isComposing || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const pager = find({ ArrowLeft: "previous", ArrowRight: "next" }[event.key]);
  if (pager?.checkVisibility()) pager.click();
  const own = event.key === "ArrowUp" && itemOf([...find("messages").querySelectorAll(":scope > .mine")].at(-1));
  if (!own) return;
  chosen = own;
  actions.edit();
});

// Browsers give the clipboard only to pages on https or on the same computer.
menu.querySelector("[data-do=copy]").hidden = !navigator.clipboard;
menu.addEventListener("click", ({ target }) => target === menu && menu.close());
