// The list of messages: stored ones in order, then those still being sent, then the draft.

import { api, boot, find, stamp } from "./page.js";
import "./panels.js";

const scroller = find("scroller");
const list = find("messages");
const clock = new Intl.DateTimeFormat(document.documentElement.lang, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

/** What each element on the page shows. */
export const items = new Map();
const elements = new Map();
const more = { older: false, newer: false };
let following;
let loading;
let lastTop;

export function start() {
  [following, loading, lastTop] = [!boot.spotlight, false, 0];
  scroller.classList.toggle("bubbles", boot.bubbles);
  find("latest").hidden = following;
  showDraft(null);
  apply(boot);
  elements.get(boot.spotlight)?.classList.add("found");
  elements.get(boot.spotlight)?.scrollIntoView({ block: "center" });
  // Observing again reports again, though no size has changed and no end has come into view.
  lookAgain(sizes, scroller);
  for (const end of ["older", "newer"]) lookAgain(ends, find(end));
}

function lookAgain(observer, element) {
  observer.unobserve(element);
  observer.observe(element);
}

export function draw(item) {
  const [element, part] = stamp(item.kind === "message" ? "message-template" : "event-template");
  element.dataset.id = item.id ?? "";
  element.dataset.source = item.source;
  part("body").innerHTML = item.html; // Sanitised by the server.
  if (item.kind !== "message") return element;

  element.classList.toggle("mine", Boolean(item.mine));
  part("sender").textContent = item.sender;
  part("avatar").dataset.tint = item.tint;
  part("avatar").append(item.avatar ? Object.assign(new Image(), { src: item.avatar, alt: "" }) : ([...item.sender][0] ?? ""));
  if (!item.id) part("options").remove();
  if (item.at) {
    const at = new Date(item.at);
    part("time").dateTime = item.at;
    part("time").textContent = (at.toDateString() === new Date().toDateString() ? clock : calendar).format(at);
  }
  if (item.quote) part("quote").textContent = `${item.quote.sender}: ${item.quote.text}`;
  part("slow-rules").textContent = item.slow_rules?.join(", ") ?? "";
  for (const mark of ["quote", "hidden", "pinned", "cut_short", "withheld"]) {
    if (!item[mark]) part(mark).remove();
  }
  return element;
}

/** The reply that is being written. From one frame to the next only its words are drawn again. */
export function showDraft(frame) {
  const draft = find("draft");
  if (!frame?.html) draft.replaceChildren();
  else if (draft.querySelector(".sender")?.textContent === frame.sender) draft.querySelector(".body").innerHTML = frame.html;
  else draft.replaceChildren(draw({ ...frame, kind: "message", source: "character" }));
}

/** A message's words without its markup. A template's content is inert, so nothing loads. */
export function textOf({ html }) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content.textContent.trim();
}

function put(item) {
  const element = draw(item);
  if (elements.has(item.id)) {
    elements.get(item.id).replaceWith(element);
  } else {
    let previous = list.lastElementChild;
    while (previous && itemOf(previous).seq > item.seq) previous = previous.previousElementSibling;
    previous ? previous.after(element) : list.prepend(element);
  }
  items.set(item.id, item);
  elements.set(item.id, element);
}

function drop(id) {
  elements.get(id)?.remove();
  elements.delete(id);
  items.delete(id);
}

export const itemOf = (element) => items.get(Number(element?.closest("[data-id]")?.dataset.id));
const first = () => itemOf(list.firstElementChild);
const last = () => itemOf(list.lastElementChild);

export function apply({ page, items: changed = [], gone = [] }) {
  if (page) {
    [...items.keys()].forEach(drop);
    Object.assign(more, { older: page.older, newer: page.newer });
    page.items.forEach(put);
  }
  const [from, to] = [more.older ? first()?.seq : 0, more.newer ? last()?.seq : Infinity];
  gone.forEach(drop);
  for (const item of changed) {
    if (!(item.seq < from || item.seq > to)) put(item);
  }
  showEnds();
}

function showEnds() {
  find("older").hidden = !more.older;
  find("newer").hidden = !more.newer;
  find("live").hidden = more.newer;
  find("blank").hidden = items.size > 0 || more.older;
}

async function load(end) {
  if (loading || !more[end]) return;
  loading = true;
  const edge = end === "older" ? `before=${first()?.seq ?? 2 ** 31 - 1}` : `after=${last()?.seq ?? 0}`;
  const page = await api("GET", `/page?${edge}`);
  loading = false;
  if (!page) return;
  const fromBottom = scroller.scrollHeight - scroller.scrollTop;
  (end === "older" ? page.items.toReversed() : page.items).forEach(put);
  more[end] = page[end];
  showEnds();
  if (end === "older") scroller.scrollTop = scroller.scrollHeight - fromBottom;
  lookAgain(ends, find(end));
}

const ends = new IntersectionObserver(
  (seen) => seen.filter((end) => end.isIntersecting).forEach((end) => load(end.target.id)),
  { root: scroller, rootMargin: "400px" },
);
for (const end of ["older", "newer"]) find(end).onclick = () => load(end);

export async function showLatest() {
  following = true;
  const page = more.newer && (await api("GET", "/page"));
  if (page) apply({ page });
  lookAgain(sizes, scroller);
}

// Stay at the newest message as it grows, unless the reader has scrolled up from it.
scroller.addEventListener("scroll", () => {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  if (atEnd || scroller.scrollTop < lastTop) following = atEnd && !more.newer;
  lastTop = scroller.scrollTop;
  find("latest").hidden = following;
});
const sizes = new ResizeObserver(() => following && (scroller.scrollTop = scroller.scrollHeight));
sizes.observe(find("thread"));
find("latest").onclick = showLatest;
