// Keeps the notice about the built-in model true, until the model is ready.

const box = document.querySelector("[data-built-in]");
const phase = () => box.querySelector("[data-phase]")?.dataset.phase;
let shown = "";

async function refresh(method = "GET") {
  const headers = { "X-CSRFToken": box.dataset.token };
  const response = await fetch(box.dataset.builtIn, { method, headers }).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const notice = await response.text();
  // Replacing it needlessly would take the focus off its buttons.
  if (notice !== shown) box.innerHTML = shown = notice;
}

async function watch() {
  // A model that is already downloaded loads while the person writes.
  if (!document.hidden) await refresh(phase() === "resting" ? "POST" : "GET");
  if (phase() && phase() !== "missing") setTimeout(watch, 1500);
}

box.addEventListener("click", ({ target }) => target.closest("[data-start]") && refresh("POST"));
watch();
