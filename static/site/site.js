// What every page does: tell the server the time zone, switch themes, and close menus.

function remember(name, value) {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}

remember("time_zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

function toggleTheme() {
  const page = document.documentElement.dataset;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  page.theme = (page.theme ?? system) === "dark" ? "light" : "dark";
  remember("theme", page.theme);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-toggle-theme]")) toggleTheme();
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.querySelector("summary").contains(target)) menu.open = false;
  }
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector("details.menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
