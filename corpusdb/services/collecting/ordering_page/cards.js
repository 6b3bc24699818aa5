// The task `order`: a card for each unit, to be moved.

const HOLD_MS = 250; // a finger that rests this long on a card drags it; a quicker one scrolls the page
const EDGE_PX = 60; // a drag this near the top or bottom of the window scrolls
const STILL_PX = 8; // a pointer that has gone no further than this has not moved
const AGAIN_MS = 2000; // a click on the same spot within this time repeats the last one

const list = byId("cards");

const freshAnswer = (task) => ({ units: task.cards.map((card) => card.code) });
const isAnswered = () => true;
const isTouched = (task, work) => work.answer.units.join() !== freshAnswer(task).units.join();

const wordingOf = (task, code) => task.cards.find((card) => card.code === code).wording;
const summaryOf = (task, work) => ({ sentences: work.answer.units.map((code) => wordingOf(task, code)) });

// Without a task, it empties the view.
function showTask(task, work) {
  lastArrow = null;
  list.replaceChildren(...(work?.answer.units ?? []).map((code, place) => makeCard(task, code, place)));
}

function makeCard(task, code, place) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  card.dataset.code = code;
  const wording = card.querySelector(".wording");
  Object.assign(wording, { id: code, dir: task.direction });
  wording.textContent = wordingOf(task, code);
  card.setAttribute("aria-labelledby", code);
  for (const button of card.querySelectorAll("button")) button.setAttribute("aria-describedby", code);
  if (task.pinned && place === 0) {
    card.classList.add("pinned");
    card.removeAttribute("tabindex");
  }
  return card;
}

// Moving cards. It is the neighbour that moves in the document, so that the card keeps the focus and the pointer.

const movable = (element) => element?.closest(".card:not(.pinned)");
const neighbour = (card, step) => movable(step < 0 ? card.previousElementSibling : card.nextElementSibling);

function pass(card, step) {
  if (step < 0) card.after(neighbour(card, step));
  else card.before(neighbour(card, step));
}

function settle(card) {
  const units = [...list.children].map((other) => other.dataset.code);
  if (units.join() === works[current].answer.units.join()) return;
  record({ answer: { units }, confirmed: false });
  const place = units.indexOf(card.dataset.code) + 1;
  say(`Moved to place ${place} of ${units.length}: ${card.querySelector(".wording").textContent}`);
}

function nudge(card, step) {
  if (!neighbour(card, step)) return say(`This card cannot go further ${step < 0 ? "up" : "down"}.`);
  pass(card, step);
  settle(card);
  card.scrollIntoView({ block: "nearest" });
}

// An arrow moves its card from under the pointer, and puts another there that the person did not aim at. So a quick
// click on that spot still means the same card, unless anything else has happened since.
let lastArrow = null;

list.addEventListener("click", (event) => {
  const isQuick = event.detail > 0 && event.timeStamp - lastArrow?.event.timeStamp < AGAIN_MS;
  const isAgain = isQuick && isAt(lastArrow.event, event) && scrollY === lastArrow.scrollY;
  if (!isAgain && !event.target.dataset.step) return;
  const { card, step } = isAgain ? lastArrow : { card: movable(event.target), step: Number(event.target.dataset.step) };
  card.querySelector(`[data-step="${step}"]`).focus({ preventScroll: true });
  nudge(card, step);
  lastArrow = { card, step, event, scrollY };
});
for (const name of ["wheel", "keydown", "pointermove"]) {
  addEventListener(name, (event) => {
    if (name !== "pointermove" || (lastArrow && !isAt(lastArrow.event, event))) lastArrow = null;
  });
}

list.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !movable(event.target)) return;
  event.preventDefault();
  nudge(movable(event.target), step);
});

let drag = null; // the card, the pointer's height in the window and on the card, and whether it is lifted and moved

function middle(card) {
  const box = card.getBoundingClientRect();
  return box.top + box.height / 2;
}

function follow() {
  const card = drag.card;
  const top = drag.y - drag.offset;
  card.style.transform = "";
  while (neighbour(card, -1) && top < middle(neighbour(card, -1))) pass(card, -1);
  while (neighbour(card, 1) && top + card.offsetHeight > middle(neighbour(card, 1))) pass(card, 1);
  card.style.transform = `translateY(${top - card.getBoundingClientRect().top}px)`;
}

function lift() {
  drag.lifted = true;
  drag.card.classList.add("dragged");
  drag.timer = setInterval(() => {
    if (!drag.moved) return; // a click or a resting finger near the edge is no drag
    const box = list.getBoundingClientRect();
    if (drag.y < EDGE_PX && box.top < 0) scrollBy(0, -10);
    if (drag.y > innerHeight - EDGE_PX && box.bottom > innerHeight) scrollBy(0, 10);
    follow();
  }, 20);
}

function stopDragging() {
  clearInterval(drag?.timer);
  drag = null;
}

function drop() {
  if (!drag) return;
  drag.card.classList.remove("dragged");
  drag.card.style.transform = "";
  settle(drag.card);
  stopDragging();
}

list.addEventListener("pointerdown", (event) => {
  const card = movable(event.target);
  if (drag || !card || event.button !== 0 || event.target.dataset.step) return;
  drag = { card, y: event.clientY, offset: event.clientY - card.getBoundingClientRect().top, lifted: false };
  if (event.pointerType === "mouse" || event.target.matches(".grip")) lift();
  else drag.timer = setTimeout(lift, HOLD_MS);
});
addEventListener("pointermove", (event) => {
  if (!drag?.lifted || !event.isPrimary) return;
  drag.moved ||= Math.abs(event.clientY - drag.y) > STILL_PX;
  if (!drag.moved) return;
  drag.y = event.clientY;
  follow();
});
addEventListener("pointerup", drop);
addEventListener("pointercancel", drop);
for (const name of ["touchmove", "contextmenu"]) {
  list.addEventListener(name, (event) => drag?.lifted && event.preventDefault(), { passive: false });
}
