// Keeps what has been typed and not saved in this browser, and puts it back after a reload.

import { fill, valuesIn } from "./controls.js";

const PREFIX = "unsaved:";
const KEPT_MS = 14 * 24 * 3600 * 1000;

function forgetOld() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
    if (JSON.parse(localStorage.getItem(key)).at < Date.now() - KEPT_MS) localStorage.removeItem(key);
  }
}

export function recover(form) {
  const keyFor = (path) => `${PREFIX}${form.dataset.editor}:${path}`;
  const key = keyFor(location.pathname);
  const marker = document.querySelector("[data-unsaved]");
  const notice = document.querySelector("[data-recovered]");
  const refused = "refused" in form.dataset;
  // After a refusal the page shows what was typed, and none of that is saved.
  const saved = refused ? {} : valuesIn(form);
  let timer = null;
  let isKept = true;

  function keep() {
    clearTimeout(timer);
    timer = null;
    const now = valuesIn(form);
    const changed = Object.entries(now).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name]));
    marker.hidden = !changed.length;
    if (!changed.length) return localStorage.removeItem(key);
    // With the version that it was typed over, so that it cannot silently replace a later one.
    const values = { ...Object.fromEntries(changed), based_on: now.based_on };
    try {
      localStorage.setItem(key, JSON.stringify({ at: Date.now(), values }));
      isKept = true;
    } catch {
      localStorage.removeItem(key);
      isKept = false;
    }
  }

  // Only the server's word clears it: a submit can end at the sign-in page or in an error.
  const savedPath = /(?:^|; )studio_saved=([^;]+)/.exec(document.cookie)?.[1];
  if (savedPath) localStorage.removeItem(keyFor(decodeURIComponent(savedPath)));
  document.cookie = "studio_saved=; path=/; max-age=0";
  forgetOld();

  const kept = JSON.parse(localStorage.getItem(key));
  if (kept && !refused) {
    fill(form, kept.values);
    notice.hidden = false;
  }
  if (kept || refused) keep();

  notice.querySelector("button").addEventListener("click", () => {
    timer = clearTimeout(timer);
    localStorage.removeItem(key);
    location.reload();
  });
  form.addEventListener("input", () => (timer ??= setTimeout(keep, 400)));
  form.addEventListener("submit", () => {
    keep();
    isKept = true;
  });
  document.addEventListener("visibilitychange", () => timer && keep());
  addEventListener("beforeunload", (event) => {
    if (timer) keep();
    if (!isKept) event.preventDefault();
  });
}
