// The form that connects a provider. It posts by script, so the key stays in its box.

const form = document.querySelector("form.connection");
const { address, key, model_id: model } = form.elements;
const verdict = form.querySelector("[data-verdict]");
const list = form.querySelector(".listed");
let offered = [];

function showProvider({ keepAddress }) {
  const provider = form.querySelector("[name=kind]:checked").dataset;
  if (!(keepAddress && address.value)) address.value = provider.address;
  const link = form.querySelector("[data-keys-link]");
  link.href = provider.keysPage;
  link.hidden = !provider.keysPage;
  offered = [];
  showModels();
}

function showModels(filter = "") {
  const matching = offered.filter((id) => id.toLowerCase().includes(filter.toLowerCase()));
  list.replaceChildren(...matching.map((id) =>
    Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: id })));
}

function say(tone, message, detail = "") {
  verdict.className = `notice ${tone}`;
  verdict.querySelector("span").textContent = message;
  verdict.querySelector("small").textContent = detail;
  verdict.hidden = false;
}

async function ask({ listing }) {
  if (form.ariaBusy === "true" || !form.reportValidity()) return;
  const body = new FormData(form);
  if (listing) body.set("list", "1");
  form.ariaBusy = "true";
  say("", form.dataset.waiting);
  try {
    const answer = await (await fetch("", { method: "POST", body })).json();
    if (answer.saved) return location.assign(location.pathname); // At its top, where the news is.
    say(answer.works ? "success" : "error", answer.message, answer.detail);
    offered = answer.models ?? offered;
    showModels();
  } catch {
    say("error", form.dataset.offline);
  } finally {
    form.ariaBusy = "false";
  }
}

form.addEventListener("change", ({ target }) => {
  if (target.name !== "kind") return;
  key.value = model.value = ""; // One provider's key is not for another to see.
  showProvider({});
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask({});
});
form.querySelector("[data-list]").addEventListener("click", () => ask({ listing: true }));
model.addEventListener("input", () => showModels(model.value));
list.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  model.value = target.textContent;
  list.replaceChildren();
  model.focus();
});
showProvider({ keepAddress: true });
