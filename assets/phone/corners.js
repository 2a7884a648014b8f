// The lid, with four corners to drag onto those of the puzzle's picture.

import { $, make, setText } from "./parts.js";
import { element } from "./viewer.js";

const MARGIN = 0.1; // of the picture: how far outside it a corner may lie
const KEY_STEP = 0.004; // of the picture's width
const NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];
const ARROWS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };

// Corners that the person asked to adjust stay open.
export function closeNewLid() {
  if ($("count-field").hidden) return;
  $("lid").hidden = true;
  $("adjusting").hidden = true;
}

// `send` is given the corners, or null to have them found. It resolves to whether they were taken.
// A lid that `isNew` has just had its corners found, and needs its count.
export function adjustCorners(lid, send, isNew = false) {
  const [width, height] = lid.size;
  const corners = lid.corners.map((corner) => [...corner]);
  const viewBox = [-MARGIN * width, -MARGIN * height, (1 + 2 * MARGIN) * width, (1 + 2 * MARGIN) * height].join(" ");
  const svg = element("svg", { viewBox, role: "img", "aria-label": "The lid" });
  const lines = ["halo", "line"].map((name) => element("path", { class: name }));
  const handles = NAMES.map(handle);
  const watcher = new ResizeObserver(draw);

  function handle(name, index) {
    const button = make("button", { ariaLabel: `${name} corner` }, `${index + 1}`);
    button.onpointerdown = (event) => button.setPointerCapture(event.pointerId);
    button.onpointermove = (event) => {
      if (!button.hasPointerCapture(event.pointerId)) return;
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      move(index, [x, y]);
    };
    button.onkeydown = (event) => {
      const step = ARROWS[event.key];
      if (step) move(index, corners[index].map((value, axis) => value + step[axis] * KEY_STEP * width));
    };
    return button;
  }

  function move(index, point) {
    const within = (value, length) => Math.min(Math.max(value, -MARGIN * length), (1 + MARGIN) * length);
    corners[index] = point.map((value, axis) => within(value, lid.size[axis]));
    draw();
  }

  function draw() {
    const frame = $("lid").getBoundingClientRect();
    for (const line of lines) line.setAttribute("d", `M${corners.join("L")}Z`);
    corners.forEach((corner, index) => {
      const { x, y } = new DOMPoint(...corner).matrixTransform(svg.getScreenCTM());
      Object.assign(handles[index].style, { left: `${x - frame.x}px`, top: `${y - frame.y}px` });
    });
  }

  function show(isShown) {
    $("lid").hidden = !isShown;
    $("adjusting").hidden = !isShown;
    if (isShown) watcher.observe($("lid"));
    else watcher.disconnect();
  }

  svg.append(element("image", { href: lid.url, width, height }), ...lines);
  $("lid").replaceChildren(svg, ...handles);
  $("count-field").hidden = !isNew;
  $("add-instead").hidden = !isNew;
  $("find-corners").hidden = isNew;
  setText($("leave-corners"), isNew ? "Skip" : "Back");
  $("leave-corners").onclick = () => show(false);
  $("find-corners").onclick = async () => show(!(await send(null)));
  $("use-corners").onclick = async () => show(!(await send(corners)));
  show(true);
}
