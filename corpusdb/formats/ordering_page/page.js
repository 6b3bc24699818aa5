"use strict";
const HOLD_MS = 250; // a finger that rests this long on a card drags it; a quicker one scrolls the page
const EDGE_PX = 60; // a drag this near the top or bottom of the window scrolls

const byId = (id) => document.getElementById(id);
const study = JSON.parse(byId("study").textContent);
const list = byId("cards");

// The person's work on each text, kept in the browser.

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    byId("unkept").hidden = false;
  }
}

function recallWork(task) {
  return recall(task.key) ?? { units: task.cards.map((card) => card.code), note: "", seconds: 0, confirmed: false };
}

let works = study.tasks.map(recallWork);
let current = recall(study.key) ?? 0;
let clock = null; // since when the text has been in view, or null if it is not

function record(change = {}) {
  const work = works[current];
  if (clock !== null && !work.confirmed) work.seconds += (performance.now() - clock) / 1000;
  clock = document.hidden ? null : performance.now();
  keep(study.tasks[current].key, Object.assign(work, change));
  showProgress();
}

// What the person sees and hears.

function say(message) {
  byId("spoken").textContent = message;
}

function showProgress() {
  const done = works.filter((work) => work.confirmed).length;
  const finished = done === works.length;
  Object.assign(byId("progress"), { max: works.length, value: done });
  byId("count").textContent = `${done} of ${works.length} confirmed`;
  byId("state").textContent = works[current].confirmed ? "✓ Confirmed" : "Not confirmed";
  byId("state").classList.toggle("confirmed", works[current].confirmed);
  byId("save").classList.toggle("primary", finished);
  byId("closing").textContent = finished ? "That was all. Thank you! Save your answers, and send the file back." : "";
}

function makeCard(task, code, place) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  card.dataset.code = code;
  const wording = card.querySelector(".wording");
  wording.id = code;
  wording.textContent = task.cards.find((other) => other.code === code).wording;
  card.setAttribute("aria-labelledby", code);
  for (const button of card.querySelectorAll("button")) button.setAttribute("aria-describedby", code);
  if (task.pinned && place === 0) {
    card.classList.add("pinned");
    card.removeAttribute("tabindex");
  }
  return card;
}

function showText() {
  list.replaceChildren(...works[current].units.map((code, place) => makeCard(study.tasks[current], code, place)));
  byId("heading").textContent = `Text ${current + 1} of ${works.length}`;
  byId("comment").value = works[current].note;
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === works.length - 1;
  showProgress();
}

function goTo(number) {
  record();
  current = number;
  keep(study.key, current);
  showText();
  byId("heading").focus();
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
  if (units.join() === works[current].units.join()) return;
  record({ units, confirmed: false });
  const place = units.indexOf(card.dataset.code) + 1;
  say(`Moved to place ${place} of ${units.length}: ${card.querySelector(".wording").textContent}`);
}

function nudge(card, step) {
  if (!neighbour(card, step)) return say(`This card cannot go further ${step < 0 ? "up" : "down"}.`);
  pass(card, step);
  settle(card);
  card.scrollIntoView({ block: "nearest" });
}

list.addEventListener("click", (event) => {
  if (event.target.dataset.step) nudge(movable(event.target), Number(event.target.dataset.step));
});

list.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !movable(event.target)) return;
  event.preventDefault();
  nudge(movable(event.target), step);
});

let drag = null; // the card, the pointer's height in the window and on the card, and whether the card is lifted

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
    const box = list.getBoundingClientRect();
    if (drag.y < EDGE_PX && box.top < 0) scrollBy(0, -10);
    if (drag.y > innerHeight - EDGE_PX && box.bottom > innerHeight) scrollBy(0, 10);
    follow();
  }, 20);
}

function drop() {
  if (!drag) return;
  clearInterval(drag.timer);
  drag.card.classList.remove("dragged");
  drag.card.style.transform = "";
  settle(drag.card);
  drag = null;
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
  drag.y = event.clientY;
  follow();
});
addEventListener("pointerup", drop);
addEventListener("pointercancel", drop);
for (const name of ["touchmove", "contextmenu"]) {
  list.addEventListener(name, (event) => drag?.lifted && event.preventDefault(), { passive: false });
}

// Confirming and saving.

function confirmText() {
  record({ confirmed: true });
  say(`Text ${current + 1} is confirmed. ${byId("closing").textContent}`);
  const open = [...works.keys()].filter((number) => !works[number].confirmed);
  if (open.length) goTo(open.find((number) => number > current) ?? open[0]);
  else byId("save").focus();
}

function save() {
  record();
  const answers = works.map(({ confirmed, units, note, seconds }, number) => {
    const answer = { text: study.tasks[number].text, confirmed, note };
    return confirmed ? { ...answer, units, seconds: Math.round(seconds * 10) / 10 } : answer;
  });
  const content = JSON.stringify({ ...study.header, answers }, null, 1) + "\n";
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: study.file }).click();
  const message = `Saved as ${study.file}, with ${byId("count").textContent}. Please send that file back.`;
  byId("closing").textContent = message;
  say(message);
}

// The second click of a double click would confirm the next text unseen.
byId("confirm").addEventListener("click", (event) => event.detail < 2 && confirmText());
byId("previous").addEventListener("click", () => goTo(current - 1));
byId("next").addEventListener("click", () => goTo(current + 1));
byId("save").addEventListener("click", save);
byId("comment").addEventListener("input", (event) => record({ note: event.target.value }));
document.addEventListener("visibilitychange", () => record());
addEventListener("pagehide", () => record());
addEventListener("storage", () => {
  works = study.tasks.map(recallWork); // the page is open in another tab too
  showText();
});

showText();
record();
