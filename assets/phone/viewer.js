// One scene, the table or the board: drag to pan, pinch to zoom, tap to pick.

const TAP_PX = 10; // a finger that moves further is dragging
const MARGIN_PX = 8;
const FOOT_PX = 52; // kept free for the buttons
const SMALL_PHOTO_PX = 640;
const SMALL_PIECE_PX = 40;
const LEAST_RING_PX = 10;
const LEAST_RIVAL_PX = 14;
const LEAST_PIECE_PX = 22; // a marked piece that is smaller is zoomed in on,
const FOCUSED_PIECE_PX = 70; // to this size at most
const MOST_ZOOM = 60;
const GLIDE_MS = 260;

export function element(name, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const outline = (points) => `M${points.join("L")}Z`;
const rectangle = ([x, y, width, height]) => `M${x},${y}h${width}v${height}h${-width}Z`;
const circle = (x, y, r) => `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0Z`;
const middleOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];

function boundsOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

export class Viewer {
  #svg;
  #layers = {
    pictures: element("g"),
    laid: element("path", { class: "laid" }),
    doubts: element("path", { class: "doubt" }),
    marks: element("g"),
    rivals: element("g", { class: "rival" }),
    ups: element("path", { class: "up" }),
  };
  #scene = null;
  #marks = [];
  #view = null; // the scene's point in the middle, and pixels to its unit; null shows all of it
  #fingers = new Map();
  #tapFrom = null;
  #glide = 0;
  #isFocused = false; // on the marks, and not moved by hand since

  constructor(svg, onTap) {
    this.#svg = svg;
    svg.append(...Object.values(this.#layers));
    svg.onpointerdown = (event) => this.#press(event);
    svg.onpointermove = (event) => this.#move(event);
    svg.onpointercancel = (event) => this.#fingers.delete(event.pointerId);
    svg.onpointerup = (event) => {
      if (this.#fingers.delete(event.pointerId) && this.#tapFrom) onTap(...this.#toScene(this.#tapFrom));
    };
    svg.onwheel = (event) => {
      event.preventDefault();
      const at = this.#fromMiddle(event);
      if (this.#scene) this.#carry(at, at, Math.exp(-event.deltaY / 400));
    };
    svg.oncontextmenu = (event) => event.preventDefault();
    // A banner takes room from the viewer, which must not push the marks out of sight.
    new ResizeObserver(() => (this.#isFocused ? this.focus() : this.#draw())).observe(svg.parentElement);
  }

  show(scene) {
    if (String(scene?.bounds) !== String(this.#scene?.bounds)) this.#view = null;
    this.#scene = scene;
    const marks = scene?.marks ?? [];
    const pathOf = (kind) => marks.filter((mark) => mark.kind === kind).map((mark) => outline(mark.points)).join("");
    const ringed = marks.filter((mark) => !["laid", "doubt", "up", "rival"].includes(mark.kind));
    this.#marks = ringed.map((mark) => ({ ...mark, box: boundsOf(mark.points) }));
    this.#layers.laid.setAttribute("d", pathOf("laid"));
    this.#layers.doubts.setAttribute("d", pathOf("doubt"));
    this.#layers.ups.setAttribute("d", pathOf("up"));
    const [group, count] = [this.#layers.pictures, scene?.pictures.length ?? 0];
    while (group.children.length > count) group.lastChild.remove();
    while (group.children.length < count) group.append(element("image", { preserveAspectRatio: "none" }));
    this.#draw();
  }

  fit() {
    this.#isFocused = false;
    if (this.#scene) this.#glideTo(null);
  }

  // Brings the marks into view, large enough to tell which piece is meant.
  focus() {
    this.#isFocused = this.#marks.length > 0;
    if (!this.#isFocused) return this.#draw();
    const size = Math.max(...this.#marks[0].box.slice(2));
    const [x, y, width, height] = boundsOf(this.#marks.flatMap((mark) => mark.points));
    const near = this.#fitting([x - 2 * size, y - 2 * size, width + 4 * size, height + 4 * size]);
    const whole = this.#fitting(this.#scene.bounds).scale;
    const isLegible = size * whole >= LEAST_PIECE_PX || near.scale <= whole;
    this.#glideTo(isLegible ? null : { ...near, scale: Math.min(near.scale, FOCUSED_PIECE_PX / size) });
  }

  get #size() {
    const { clientWidth, clientHeight } = this.#svg.parentElement;
    return [clientWidth, clientHeight];
  }

  get #current() {
    return this.#view ?? this.#fitting(this.#scene.bounds);
  }

  #fitting(rect) {
    const [width, height] = this.#size;
    const scale = Math.min((width - 2 * MARGIN_PX) / rect[2], (height - 2 * MARGIN_PX - FOOT_PX) / rect[3]);
    const [x, y] = middleOf(rect);
    return { x, y: y + FOOT_PX / 2 / scale, scale };
  }

  #fromMiddle(event) {
    const box = this.#svg.getBoundingClientRect();
    return [event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2];
  }

  #toScene([across, down]) {
    const { x, y, scale } = this.#current;
    return [x + across / scale, y + down / scale];
  }

  #press(event) {
    if (!this.#scene) return;
    cancelAnimationFrame(this.#glide);
    this.#svg.setPointerCapture(event.pointerId);
    this.#fingers.set(event.pointerId, this.#fromMiddle(event));
    this.#tapFrom = this.#fingers.size === 1 ? this.#fromMiddle(event) : null;
  }

  #move(event) {
    if (!this.#fingers.has(event.pointerId) || !this.#scene) return;
    const at = this.#fromMiddle(event);
    if (this.#tapFrom && Math.hypot(at[0] - this.#tapFrom[0], at[1] - this.#tapFrom[1]) < TAP_PX) return;
    this.#tapFrom = null;
    const grip = () => {
      const box = boundsOf([...this.#fingers.values()]);
      return [middleOf(box), Math.hypot(box[2], box[3]) || 1];
    };
    const [from, spanBefore] = grip();
    this.#fingers.set(event.pointerId, at);
    const [to, span] = grip();
    this.#carry(from, to, span / spanBefore);
  }

  // Zooms, and keeps what was under `from` under `to`.
  #carry(from, to, factor) {
    this.#isFocused = false;
    const [x, y] = this.#toScene(from);
    const [left, top, width, height] = this.#scene.bounds;
    const whole = this.#fitting(this.#scene.bounds).scale;
    const scale = Math.min(this.#current.scale * factor, whole * MOST_ZOOM);
    const view = {
      x: clamp(x - to[0] / scale, left, left + width),
      y: clamp(y - to[1] / scale, top, top + height),
      scale,
    };
    this.#view = scale > whole ? view : null;
    this.#draw();
  }

  #glideTo(view) {
    cancelAnimationFrame(this.#glide);
    const [from, start] = [this.#current, performance.now()];
    const isInstant = (!view && !this.#view) || matchMedia("(prefers-reduced-motion)").matches;
    const step = () => {
      const done = isInstant || !this.#scene ? 1 : Math.min((performance.now() - start) / GLIDE_MS, 1);
      if (done < 1) {
        const to = view ?? this.#fitting(this.#scene.bounds);
        const between = (a, b) => b + (a - b) * (1 - done) ** 3;
        this.#view = { x: between(from.x, to.x), y: between(from.y, to.y), scale: 1 / between(1 / from.scale, 1 / to.scale) };
        this.#glide = requestAnimationFrame(step);
      } else {
        this.#view = view;
      }
      this.#draw();
    };
    step();
  }

  #draw() {
    if (!this.#scene) return;
    const { x, y, scale } = this.#current;
    const [width, height] = this.#size.map((px) => px / scale);
    const seen = [x - width / 2, y - height / 2, width, height];
    this.#svg.setAttribute("viewBox", seen.join(" "));
    this.#scene.pictures.forEach((picture, index) => this.#drawPicture(picture, index, seen, scale));
    this.#drawMarks(scale);
    this.#drawRivals(scale);
  }

  // The other places of a piece in doubt, each ringed and numbered.
  #drawRivals(scale) {
    const parts = this.#scene.marks.filter((mark) => mark.kind === "rival").flatMap(({ points, label }) => {
      const box = boundsOf(points);
      const [x, y] = middleOf(box);
      const d = circle(x, y, Math.max(0.7 * box[2], LEAST_RIVAL_PX / scale));
      const text = element("text", { x, y, "font-size": LEAST_RIVAL_PX / scale, "stroke-width": 3 / scale });
      text.textContent = label;
      return [element("path", { class: "halo", d }), element("path", { class: "line", d }), text];
    });
    this.#layers.rivals.replaceChildren(...parts);
  }

  // A photo is fetched in full only while it is in sight and large.
  #drawPicture({ rect, url, sharp, turn }, index, seen, scale) {
    const image = this.#layers.pictures.children[index];
    const inSight = [0, 1].every((n) => rect[n] < seen[n] + seen[n + 2] && seen[n] < rect[n] + rect[n + 2]);
    const isLarge = Math.max(rect[2], rect[3]) * scale * devicePixelRatio > SMALL_PHOTO_PX;
    const [x, y] = middleOf(rect);
    const [width, height] = turn % 180 ? [rect[3], rect[2]] : [rect[2], rect[3]];
    const place = { x: x - width / 2, y: y - height / 2, width, height, transform: `rotate(${turn} ${x} ${y})` };
    for (const [name, value] of Object.entries(place)) image.setAttribute(name, value);
    const wanted = sharp && inSight && isLarge ? sharp : url;
    if (image.dataset.wanted === wanted) return;
    image.dataset.wanted = wanted;
    // The last image stays until this one has come, so that nothing flickers.
    const loading = new Image();
    loading.onload = () => image.dataset.wanted === wanted && image.setAttribute("href", wanted);
    loading.onerror = () => delete image.dataset.wanted;
    loading.src = wanted;
  }

  #drawMarks(scale) {
    const [holes, lines, rings] = [[], [], []];
    for (const { kind, box, points } of this.#marks) {
      const [[x, y], size] = [middleOf(box), Math.max(box[2], box[3])];
      // A small piece would be hidden by its own outline, so it gets a ring.
      const isSmall = kind !== "region" && size * scale < SMALL_PIECE_PX;
      const radius = isSmall ? Math.max(0.75 * size, LEAST_RING_PX / scale) : 0.6 * size;
      const shape = isSmall ? circle(x, y, radius) : outline(points);
      rings.push({ x, y, radius });
      holes.push(shape);
      lines.push(shape);
    }
    if (rings.length === 2) lines.push(arrow(...rings, 1 / scale));
    const shade = holes.length ? rectangle(this.#scene.bounds) : "";
    this.#layers.marks.replaceChildren(
      element("path", { class: "shade", d: shade + holes.join("") }),
      element("path", { class: "halo", d: lines.join("") }),
      element("path", { class: `line ${this.#marks[0]?.kind ?? ""}`, d: lines.join("") }),
    );
  }
}

// From the rim of one ring to that of the other. `px` is a pixel in the scene's units.
function arrow(from, to, px) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const along = ([x, y], distance, turn = 0) => [x + distance * Math.cos(angle + turn), y + distance * Math.sin(angle + turn)];
  if (Math.hypot(to.x - from.x, to.y - from.y) < from.radius + to.radius + 14 * px) return "";
  const [tail, tip] = [along([from.x, from.y], from.radius), along([to.x, to.y], -to.radius - 3 * px)];
  return `M${tail}L${tip}M${along(tip, -11 * px, 0.5)}L${tip}L${along(tip, -11 * px, -0.5)}`;
}
