// The source tab: made from the other tabs when it opens, and read back into them when it closes.

import { element, fill, type } from "../../studio/controls.js";
import { ask } from "./asking.js";

export function linkSource(form) {
  const { json, json_is_newer: isNewer } = form.elements;
  const panel = json.closest("[data-tab]");
  const tabs = panel.parentElement;
  const errors = element("ul", { className: "errorlist", ariaLive: "assertive" });
  const openSource = () => tabs.open(panel);
  json.parentElement.parentElement.prepend(errors);

  async function convert() {
    tabs.ariaBusy = json.readOnly = true;
    const { values } = await ask("convert/", new FormData(form), errors);
    if (values) {
      fill(form, values);
      type(isNewer, "");
    }
    tabs.ariaBusy = false;
    // An old source must not be edited: it would undo what was typed since.
    json.readOnly = !values && !isNewer.value;
    if (json.readOnly) fill(panel, { json: [""] });
    return values;
  }

  json.addEventListener("input", () => (isNewer.value = "1"));
  isNewer.addEventListener("change", () => isNewer.value && openSource());
  tabs.addEventListener("tab:shown", async ({ target }) => {
    if (target === panel && !isNewer.value) await convert();
    else if (target !== panel && isNewer.value && !(await convert())) openSource();
  });
  if (!panel.hidden && !isNewer.value) addEventListener("load", () => isNewer.value || convert());
}
