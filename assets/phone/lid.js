// Puts a lid that comes with no photo of the pieces to the person, once: its corners, and its count.

import { adjustCorners, closeNewLid } from "./corners.js";
import { openMenu } from "./menu.js";
import { $ } from "./parts.js";

let settled = null; // the address of a lid that has been asked about, or has had a table

// The question gives way to any other work, and it may be answered at the computer too.
export function askAboutLid(state, isSending, act) {
  const { awaitsCorners, lid, size } = state.setup;
  if (!state.hasPicture) settled = null;
  if (lid && state.table) settled = lid.url;
  if (!awaitsCorners || isSending || state.card || state.offer) return closeNewLid();
  if (lid.url === settled) return;
  settled = lid.url;
  openMenu(false);
  $("count").value = size;
  adjustCorners(lid, (corners) => act({ do: "lid", corners, item: $("count").value }), true);
}
