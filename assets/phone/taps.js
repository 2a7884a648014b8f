// A double tap on a button marked `data-once` counts once, also where another button has come under the finger.
// It is told by time and place, since iOS does not count taps in `event.detail`.

import { make } from "./parts.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 30;

export function ignoreDoubleTaps() {
  let first = null;

  function isSecond(event) {
    if (!first || event.timeStamp - first.timeStamp > DOUBLE_TAP_MS) return false;
    return Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DOUBLE_TAP_PX;
  }

  function filter(event) {
    const button = event.target.closest("button");
    if (!button) return;
    if (isSecond(event)) event.stopPropagation();
    else first = "once" in button.dataset ? event : null;
  }

  addEventListener("click", filter, { capture: true });
}

export function onceButton(properties, ...children) {
  const button = make("button", properties, ...children);
  button.dataset.once = "";
  return button;
}
