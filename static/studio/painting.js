// The coloured copy of a text that lies under its textarea. Spans are [start, end, class].

import { element } from "./controls.js";

/** The server counts code points, and JavaScript counts an emoji twice. */
export function offsetsIn(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return (offset) => units[offset] ?? text.length;
}

/** Where the spans stand after an edit, until the server has read the new text. */
export function moved(spans, before, after) {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const growth = after.length - before.length;
  const move = (at) => (at > start ? Math.max(start, at + growth) : at);
  return spans.map(([from, to, kind]) => [from === start && growth > 0 ? from + growth : move(from), move(to), kind]);
}

/** A problem has only a start. It is underlined to the end of the word or sign there. */
export function underline(text, start, severity) {
  if (start >= text.length || text[start] === "\n") start = Math.max(start - 1, 0);
  const word = /\{\{[^{}\n]*\}\}|[\p{L}\p{N}_]+|\S/uy;
  word.lastIndex = start;
  return [start, start + (word.exec(text)?.[0].length ?? 1), severity];
}

export function paint(text, spans) {
  const classes = new Array(text.length).fill("");
  for (const [start, end, kind] of spans) {
    for (let at = start; at < Math.min(end, text.length); at++) classes[at] += ` is-${kind}`;
  }
  const painted = new DocumentFragment();
  for (let start = 0, end = 1; start < text.length; end++) {
    if (classes[end] === classes[start]) continue;
    const piece = text.slice(start, end);
    painted.append(classes[start] ? element("span", { className: classes[start] }, piece) : piece);
    start = end;
  }
  painted.append("\n");
  return painted;
}
