// Shows the state that the computer sends. The puzzle and the photos live there alone, so a reload loses nothing.

import { askAboutLid } from "./lid.js";
import { follow, touch, upload } from "./link.js";
import { openMenu, showMenu } from "./menu.js";
import { showOffer } from "./offer.js";
import { $, make, setChoices, setLines, setText } from "./parts.js";
import { takePhotos } from "./photos.js";
import { ignoreDoubleTaps, onceButton } from "./taps.js";
import { Viewer } from "./viewer.js";

const REMARK_MS = 3000;
const TABLE_TIP = "Tap a gap to see its piece, or a piece to see its place.";
const LID_TIP = "Lay one piece on a plain ground, and fill the frame with it. Or add photos of all the pieces.";

let state = null;
let view = "table";
let trouble = null; // why the computer does not answer
let failures = []; // of uploads, each with the photos to try again with
let sending = null; // the upload under way
let touching = false;
let awaitsFirstSolve = false;
let tapped = false; // the card came from a tap, so its subject is in view already
let remarkTimer, shownBanners;

const viewers = Object.fromEntries(
  ["table", "board"].map((name) => [name, new Viewer($(name), (x, y) => act({ do: `${name}-tap`, x, y }))]),
);

// Resolves to whether the computer took it.
async function act(what) {
  if (touching) return false;
  [touching, tapped] = [true, what.do.endsWith("-tap")];
  try {
    const next = await touch({ subject: state.card?.id, ...what });
    openMenu(false);
    adopt(next);
    return true;
  } catch (error) {
    remark(error.message);
    return false;
  } finally {
    touching = tapped = false;
  }
}

async function send(job, files) {
  const { photos, bytes } = state.limits;
  const fail = (text, retry, status) => failures.push({ text, retry, status });
  failures = failures.filter((failure) => failure.retry);
  if (files.length > photos || files.reduce((sum, file) => sum + file.size, 0) > bytes) {
    fail(`That is too much at once. Send at most ${photos} photos, and ${bytes / 1e6} MB.`);
    return render();
  }
  if (job === "where" && state.card) await act({ do: "close" }); // or it would pass for the answer to a refused photo
  sending = { stop: new AbortController(), stage: "Sending", done: 0, total: 0 };
  render();
  const onProgress = (done, total) => {
    Object.assign(sending, { done, total });
    renderWork();
  };
  try {
    const next = await upload(job, files, onProgress, sending.stop.signal);
    if (next) adopt(next);
  } catch (error) {
    const mayPass = ![413, 415].includes(error.status);
    fail(error.message, mayPass ? () => send(job, files) : null, error.status);
  }
  sending = null;
  render();
}

function adopt(next) {
  if (next.remark) remark(next.remark);
  if (state && next.version < state.version) return; // overtaken on its way
  const before = state;
  state = next;
  for (const [name, viewer] of Object.entries(viewers)) viewer.show(state[name]);
  const isNew = state.card && state.card.id !== before?.card?.id;
  if (isNew && !tapped) {
    const onTable = (kind) => state.table?.marks.some((mark) => mark.kind === kind);
    const { hasRegion } = state.card;
    const isLayingOn = before?.card && !state.card.inHand; // the person has chosen a view to lay from
    if (hasRegion || !onTable(state.card.inHand || state.card.laid === null ? "gap" : "piece")) view = "board";
    else if (!isLayingOn || before.card.hasRegion || !before.table?.marks.length) view = "table";
  }
  if (state.isSolved && awaitsFirstSolve) view = "board";
  const wasBegun = before?.board && before.table; // a lid alone has a board already
  awaitsFirstSolve = !state.isSolved && (awaitsFirstSolve || (Boolean(state.progress) && !wasBegun));
  const chosen = (each) => JSON.stringify([each?.sorting.by, each?.sorting.sets.findIndex((set) => set.isChosen)]);
  const isSortedAnew = state.sorting.by && chosen(state) !== chosen(before);
  if (isSortedAnew) view = "table";
  render();
  if (isSortedAnew) viewers.table.fit();
  if (isNew) {
    // The whole board tells best where on the table to reach. A gap that was tapped must not hide its piece.
    if (!tapped || view !== "board") viewers.board.fit();
    if (!tapped || view !== "table" || state.table?.marks.length > 1) viewers.table.focus();
  }
}

function remark(text) {
  Object.assign($("remark"), { textContent: text, hidden: false });
  clearTimeout(remarkTimer);
  remarkTimer = setTimeout(() => ($("remark").hidden = true), REMARK_MS);
}

function render() {
  renderBanners();
  if (!state) return;
  setText($("name"), state.name);
  document.title = `${state.name} – Jigsight`;
  setText($("status"), state.status);
  for (const button of document.querySelectorAll("[data-do], [data-job]")) {
    const { job, do: command } = button.dataset;
    button.disabled = !state.can.includes(job ?? command) || Boolean(job && sending);
  }
  $("undo").setAttribute("aria-label", `Undo ${state.undo}`.trim());
  $("redo").setAttribute("aria-label", `Redo ${state.redo}`.trim());
  $("redo").hidden = $("redo").disabled;
  $("solve").hidden = $("solve").disabled || !state.awaitsSolve;
  // The buttons to press first stand out.
  for (const button of $("jobs").querySelectorAll("button")) {
    const isFirst = state.table || state.board ? button.matches(".large") && !state.card : button.dataset.job === "add";
    button.classList.toggle("primary", isFirst);
  }
  renderViews();
  renderWork();
  renderCard();
  showMenu(state, act);
  askAboutLid(state, Boolean(sending), act);
  showOffer(state.offer, Boolean(sending), act);
}

// A puzzle that has only its box has no table.
function shownView() {
  if (!state.table) return "board";
  return state[view] ? view : "table";
}

function renderViews() {
  const shown = shownView();
  $("welcome").hidden = Boolean(state.table || state.board);
  $("welcome").lastElementChild.hidden = state.hasPicture;
  $("views").hidden = !$("welcome").hidden;
  $("views").firstElementChild.hidden = !state.table;
  $("turn").hidden = shown !== "table";
  for (const button of document.querySelectorAll("[data-view]")) {
    const name = button.dataset.view;
    button.disabled = !state[name];
    button.setAttribute("aria-pressed", name === shown);
    $(name).classList.toggle("shown", name === shown && Boolean(state[name]));
  }
}

function renderWork() {
  const work = sending ?? state.progress;
  $("work").hidden = !work;
  if (!work) return;
  const { stage, done, total } = work;
  const bar = $("work").querySelector("progress");
  setText($("stage"), total > 1 && !sending ? `${stage}: ${done} of ${total}` : `${stage}…`);
  if (total > 1) bar.value = done / total;
  else bar.removeAttribute("value");
}

function renderCard() {
  const { card, can } = state;
  const isLidReady = !state.table && can.includes("where");
  $("card").hidden = !card || !$("work").hidden;
  $("tip").hidden = Boolean(card || state.offer) || !$("work").hidden || !(can.includes("next") || isLidReady);
  setText($("tip"), isLidReady ? LID_TIP : TABLE_TIP);
  if (!card) return;
  setText($("title"), card.title);
  const [answer, ...facts] = card.facts;
  setText($("answer"), answer);
  setLines($("facts"), facts);
  setLines($("captions"), card.captions);
  $("close-up").parentElement.hidden = !card.image;
  $("close-up").alt = card.captions.join(", and ");
  if (card.image && $("close-up").getAttribute("src") !== card.image) $("close-up").src = card.image;
  setText($("hint"), card.hint);
  setText($("other"), card.inHand ? `${card.inHand.join(" of ")} ›` : "");
  setText($("laid").lastChild, card.laid ? "Not laid after all" : "Laid");
  $("laid").classList.toggle("undoes", Boolean(card.laid));
  $("laid").hidden = card.laid === null;
  for (const name of ["hint", "other", "keep", "not-there"]) $(name).hidden = !can.includes(name);
  $("not-there").hidden ||= card.laid;
  setChoices($("rivals"), card.rivals, ({ rank, name }) => make("button", { onclick: () => act({ do: "rival", choice: rank }) }, name));
}

function renderBanners() {
  const isTroubleTold = trouble && failures[0]?.status === trouble.status;
  const banners = [
    ...(trouble && !isTroubleTold ? [{ text: trouble.message, error: true, buttons: [] }] : []),
    ...failures.map((failure) => ({
      text: failure.text,
      error: true,
      buttons: failure.retry ? ["Send again"] : [],
      answer(choice) {
        const retries = choice !== undefined;
        if (retries && sending) return remark("Wait until these photos have been sent.");
        failures = failures.filter((other) => other !== failure);
        if (retries) failure.retry();
        render();
      },
    })),
    ...[...(state?.banners ?? [])].reverse().map((banner) => ({
      ...banner,
      answer: (choice) => act({ do: "banner", subject: banner.id, choice }),
    })),
  ];
  // Made anew only when they change, or a button could go from under the finger.
  if (shownBanners === (shownBanners = JSON.stringify(banners))) return;
  $("banners").replaceChildren(...banners.map(bannerElement));
}

// `answer` is given the index of a button, or nothing if the banner is dismissed.
function bannerElement({ text, error, buttons, answer }) {
  const banner = make("div", { className: error ? "banner error" : "banner" }, make("p", {}, text));
  if (answer) {
    banner.append(make("button", { onclick: () => answer() }, make("i", { className: "x" })));
    banner.lastChild.setAttribute("aria-label", "Dismiss");
  }
  const choices = buttons.map((words, index) => onceButton({ onclick: () => answer(index) }, words));
  if (choices.length) banner.append(make("div", { className: "buttons" }, ...choices));
  return banner;
}

for (const button of document.querySelectorAll("[data-do]")) button.onclick = () => act({ do: button.dataset.do });
for (const button of document.querySelectorAll("[data-view]")) {
  button.onclick = () => {
    view = button.dataset.view;
    renderViews();
  };
}
$("more").onclick = () => {
  openMenu($("menu").hidden);
  render();
};
$("fit").onclick = () => viewers[shownView()].fit();
$("cancel").onclick = () => (sending ? sending.stop.abort() : act({ do: "cancel" }));
// Until the computer has a photo, the page holds the only copy.
addEventListener("beforeunload", (event) => {
  if (sending || failures.some((failure) => failure.retry)) event.preventDefault();
});
ignoreDoubleTaps();
takePhotos(send);
follow(
  (next) => {
    trouble = null;
    adopt(next);
  },
  (error) => {
    trouble = error;
    renderBanners();
  },
);
