// Sends the chosen files one at a time, so that a slow or broken one costs the others nothing.

const form = document.getElementById("import");
const find = (selector) => form.querySelector(selector);
const bar = find("progress");
const JSON_ONLY = { Accept: "application/json" };
/** Lorebooks go before the cards that name them, and cards before their chats. */
const turns = Object.entries(JSON.parse(document.getElementById("turns").textContent));
const turnOf = (file) => turns.findLast(([end]) => file.name.toLowerCase().endsWith(end))?.[1] ?? 1;

/** Resolves to the batch's counts. `fetch` cannot tell how much of a body has been sent. */
function send(file, onSent) {
  return new Promise((resolve, reject) => {
    if (file.size > form.dataset.mostBytes) return reject(form.dataset.tooLarge);
    const body = new FormData(form);
    body.set("files", file);
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", JSON_ONLY.Accept);
    request.upload.onprogress = ({ loaded, total }) => onSent(loaded / total);
    request.onloadend = () => {
      const isJson = request.getResponseHeader("Content-Type") === JSON_ONLY.Accept;
      if (request.status === 200 && isJson) return resolve(JSON.parse(request.response));
      const reasons = { 413: form.dataset.tooLarge, 422: request.response };
      reject(reasons[request.status] ?? form.dataset.unreachable);
    };
    request.send(body);
  });
}

async function importAll(chosen) {
  if (!chosen.length || !find("#working").hidden) return;
  const files = [...chosen].sort((one, other) => turnOf(one) - turnOf(other));
  find("#lost").replaceChildren();
  find("#working").hidden = false;
  find(".drop-zone").hidden = true;
  let before = 0;
  for (const [index, file] of files.entries()) {
    // Sending a file is the first half of its share of the bar, and reading it the second.
    const show = (share) => (bar.value = (index + share) / files.length);
    find("#current").textContent = file.name;
    find("#tally").textContent = `${index + 1} / ${files.length}`;
    const watching = setInterval(async () => {
      const answer = await fetch(form.dataset.progress, { headers: JSON_ONLY }).catch(() => null);
      const { done, total } = answer?.ok ? await answer.json() : {};
      if (!(total > before && done < total)) return;
      show(0.5 + (done - before) / (total - before) / 2);
      find("#tally").textContent = `${Math.floor(done) + 1} / ${total + files.length - index - 1}`;
    }, 600);
    try {
      ({ total: before } = await send(file, (share) => show(share / 2)));
    } catch (reason) {
      find("#lost").append(Object.assign(document.createElement("li"), { textContent: `${file.name}: ${reason}` }));
    }
    clearInterval(watching);
  }
  find("#working").hidden = true;
  find(".drop-zone").hidden = false;
  form.elements.files.value = "";
  if (find("#lost li")) find("#onward").hidden = !before;
  else location.assign(form.dataset.report);
}

form.elements.files.onchange = ({ target }) => importAll(target.files);

// The whole page takes a drop: a near miss would otherwise open the file in its place.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    form.classList.toggle("dragging", type === "dragover");
    if (type === "drop") importAll(event.dataTransfer.files);
  });
}
addEventListener("beforeunload", (event) => find("#working").hidden || event.preventDefault());
