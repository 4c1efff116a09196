const link = document.getElementById("link");

document.getElementById("copy")?.addEventListener("click", async ({ target }) => {
  link.select();
  // A page without HTTPS has no clipboard; the link is then selected, ready to be copied by hand.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.value);
  target.textContent = target.dataset.done;
});
