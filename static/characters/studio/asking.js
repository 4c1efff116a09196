import { element, post } from "../../studio/controls.js";

/** Posts form data, and lists in `place` whatever goes wrong. Returns the answer. */
export async function ask(url, data, place) {
  const { unreachable } = document.getElementById("live-text").dataset;
  const answer = await post(url, data).catch(() => ({ errors: [unreachable] }));
  place.replaceChildren(...(answer.errors ?? []).map((error) => element("li", {}, error)));
  return answer;
}
