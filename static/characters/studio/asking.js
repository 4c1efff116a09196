import { element, post } from "../../studio/controls.js";

/** Posts form data, and lists in `place` whatever goes wrong. Returns the answer. */
export async function ask(url, data, place) {
  const { unreachable } = document.getElementById("live-text").dataset;
  const answer = await post(url, data).catch(() => ({ errors: [unreachable] }));
  place.replaceChildren(...(answer.errors ?? []).map((error) => element("li", {}, error)));
  return answer;
}

export function onPick(picker, take) {
  picker.addEventListener("change", (event) => {
    // The admin theme listens to every file input, and fails on one that it has not drawn.
    event.stopImmediatePropagation();
    const files = [...picker.files];
    picker.value = "";
    take(files);
  });
}
