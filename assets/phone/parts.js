// The page is built from elements and text alone, never from markup: people's file names appear in it.

export const $ = (id) => document.getElementById(id);

export function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

// Left alone if it is the same, since a screen reader would say it again.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setLines(element, lines) {
  setChoices(element, lines, (line) => make("p", {}, line));
}

const filledFrom = new WeakMap();

// A child for each item. They are made anew only when the items change, or a button could go from under the finger.
export function setChoices(element, items, makeChild) {
  const key = JSON.stringify(items);
  if (filledFrom.get(element) === key) return;
  filledFrom.set(element, key);
  const { scrollLeft } = element;
  element.replaceChildren(...items.map(makeChild));
  element.scrollLeft = scrollLeft;
}
