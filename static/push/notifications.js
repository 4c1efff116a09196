// The notifications page: keeps this browser's subscription and the site's record of it in step.

const form = document.getElementById("push");
const { on, shows_text: showsText } = form.elements;
const words = form.dataset;
const controls = form.querySelector("fieldset");
const say = (text) => (form.querySelector("output").value = text);

async function tellSite(method, body) {
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value, "Content-Type": "application/json" };
  const response = await fetch(words.api, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(response.statusText);
}

async function subscribe(pushManager, { afresh }) {
  // One that is left over may be another person's, or for a key that the site no longer has.
  if (afresh) await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: words.key });
  await tellSite("PUT", { ...subscription.toJSON(), shows_text: showsText.checked });
}

async function save(pushManager, changed) {
  if (on.checked) {
    if ((await Notification.requestPermission()) !== "granted") throw new Error("Not allowed");
    await subscribe(pushManager, { afresh: changed === on });
  } else {
    await tellSite("DELETE");
    await (await pushManager.getSubscription())?.unsubscribe();
  }
}

function showState() {
  showsText.disabled = !on.checked;
  showsText.checked &&= on.checked;
  say(on.checked ? words.on : words.off);
}

if ("serviceWorker" in navigator && "PushManager" in window) {
  await navigator.serviceWorker.register(words.worker);
  const { pushManager } = await navigator.serviceWorker.ready;
  on.checked &&= Boolean(await pushManager.getSubscription());
  controls.disabled = false;
  showState();

  form.addEventListener("change", async ({ target }) => {
    try {
      await save(pushManager, target);
      showState();
    } catch {
      target.checked = !target.checked;
      say(Notification.permission === "denied" ? words.blocked : words.failed);
    }
  });
} else {
  say(words.unsupported);
}
