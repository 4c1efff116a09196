// Light or dark is one choice. The chat site keeps it in a cookie, and the admin theme in storage.

localStorage.adminTheme = JSON.stringify(document.cookie.match(/(?:^|; )theme=(light|dark)/)?.[1] ?? "auto");

document.addEventListener("alpine:initialized", () => {
  Alpine.$data(document.documentElement).$watch("adminTheme", (theme) => {
    document.cookie = `theme=${theme}; path=/; max-age=${theme === "auto" ? 0 : 31536000}; samesite=lax`;
  });
});
