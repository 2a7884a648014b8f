// What lies behind More: hints, sorting, the missing pieces, the puzzle's set-up, and other puzzles.

import { adjustCorners } from "./corners.js";
import { $, make, setChoices, setText } from "./parts.js";
import { removeButton } from "./offer.js";
import { onceButton } from "./taps.js";

export function openMenu(isOpen) {
  $("menu").hidden = !isOpen;
  $("more").setAttribute("aria-expanded", isOpen);
  $("menu").parentElement.scrollTop = 0;
}

// `act` sends a touch, and resolves to whether it was taken.
export function showMenu(state, act) {
  const { setup, sorting, missing, can } = state;
  $("hints-only").setAttribute("aria-pressed", state.hintsOnly);
  $("all-i-have").setAttribute("aria-pressed", Boolean(missing));
  for (const button of $("sorts").children) {
    button.setAttribute("aria-pressed", button.dataset.do === `sort-by-${sorting.by}`);
  }

  for (const button of $("cuts").children) button.setAttribute("aria-pressed", button.dataset.do === `cut-${setup.cut}`);
  setText($("cuts").firstElementChild, setup.cutFound);

  if ($("menu").hidden) $("size").value = setup.size; // or news would wipe what is being typed
  $("size").placeholder = setup.sizeFound;
  $("size").disabled = !can.includes("size");
  $("set-size").disabled = $("size").disabled;
  $("size-form").onsubmit = (event) => {
    event.preventDefault();
    act({ do: "size", item: $("size").value });
  };
  $("adjust").disabled = !can.includes("corners");
  $("adjust").onclick = () => {
    openMenu(false);
    adjustCorners(setup.lid, (corners) => act({ do: "corners", corners }));
  };
  $("save").hidden = !state.hasImage;
  $("save").download = `${state.name}-solved.jpg`;

  const touch = (command, more) => () => act({ do: command, ...more });
  const photos = can.includes("remove-photo") && !$("menu").hidden ? setup.photos : [];
  setChoices($("photos"), photos, ({ id, name, url }) => removeButton(url, name, touch("remove-photo", { item: id })));
  setChoices($("recent"), setup.recent, ({ id, name }) =>
    onceButton({ onclick: touch("open-recent", { item: id }), ariaLabel: `Open ${name}` }, name),
  );

  setChoices($("sets"), sorting.sets, ({ letter, name, colour, isChosen }) => {
    const button = make("button", { onclick: touch("set", { item: letter }), ariaPressed: isChosen }, name);
    button.style.setProperty("--set", colour);
    return button;
  });
  setText($("missing-text"), missing?.text ?? "");
  setChoices($("missing"), missing?.places ?? [], ({ cell: [y, x], name }) =>
    make("button", { onclick: touch("cell", { x, y }) }, name),
  );
}
