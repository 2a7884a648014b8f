// The photos that wait on the computer for a word from the person. It is no dialog, which Android's Back would close.

import { $, make, setText } from "./parts.js";
import { onceButton } from "./taps.js";

let shown;

// While a photo `isSending`, the table is not whole yet. `act` sends a touch.
export function showOffer(offer, isSending, act) {
  $("offer").hidden = !offer;
  // Made anew only when it changes, or a button could go from under the finger.
  if (shown !== (shown = JSON.stringify(offer)) && offer) fill(offer, act);
  for (const button of $("offer").querySelectorAll("button:not([data-job])")) button.disabled = isSending;
}

export function removeButton(src, name, onclick) {
  const image = make("img", { src, alt: `Remove ${name}` });
  return onceButton({ onclick }, image, make("span", {}, make("i", { className: "x" })));
}

function fill({ id, title, text, photos, uses, takesMore }, act) {
  const touch = (command, item) => () => act({ do: command, subject: id, item });

  const thumbnail = (photo) => removeButton(`sent/${encodeURIComponent(photo.id)}`, photo.name, touch("remove", photo.id));

  setText($("offer-title"), title);
  setText($("offer-text"), text);
  $("thumbnails").replaceChildren(...photos.map(thumbnail));
  const buttons = Object.entries(uses).map(([name, words]) => onceButton({ onclick: touch("use", name) }, words));
  $("uses").replaceChildren(...buttons);
  $("uses").firstChild.className = "primary";
  $("another").hidden = !takesMore;
  $("discard").onclick = touch("discard");
  $("offer").scrollIntoView({ block: "nearest" });
  $("thumbnails").scrollLeft = $("thumbnails").scrollWidth; // to the newest
}
