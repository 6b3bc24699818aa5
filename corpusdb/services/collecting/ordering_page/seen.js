// An action never falls on something that the person has not seen. These listeners come before all others.
//
// A pointer acts on a new view once it has been aimed anew, or has rested long enough for a look. A key acts only on
// what is in the window, and `enter` takes the focus off all controls, so a held key does nothing in a new view.
// A click without a pointer, as from a screen reader, always counts.

const LOOK_MS = 500;
const SPOT_PX = 16; // two points this close are on the same spot
const ACTING_KEYS = ["Enter", " ", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];

let pointer = null; // where it was last
let change = { time: -Infinity, spot: null }; // when the view last changed, and where the pointer has rested since
let press = null; // the one that has not yet ended in a click
let lastClick = null;

const isAt = (spot, event) => spot !== null && Math.hypot(event.clientX - spot.clientX, event.clientY - spot.clientY) <= SPOT_PX;

function viewHasChanged() {
  change = { time: performance.now(), spot: pointer };
  if (press) press.isBlind = true;
}

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function guardPress(event) {
  pointer = event;
  if (!isAt(change.spot, event)) change.spot = null;
  const looked = event.timeStamp - change.time; // below 0 if a slow device was still drawing the view
  press = { event, isBlind: looked < (change.spot ? LOOK_MS : 0) };
  if (press.isBlind) ignore(event);
}

function guardClick(event) {
  const isBlind = press?.isBlind && isAt(press.event, event);
  const isDouble = event.detail === 2 && lastClick !== null && lastClick.time <= change.time; // however slow it is
  const isLeafing = event.target === lastClick?.target && event.target.matches("#previous, #next");
  press = null;
  if (event.detail === 0) return;
  lastClick = { target: event.target, time: performance.now() };
  if (isDouble || (isBlind && !isLeafing)) ignore(event);
}

function guardKey(event) {
  if (!ACTING_KEYS.includes(event.key) || !event.target.matches("button, a, .card, [type=radio]")) return;
  const box = event.target.getBoundingClientRect();
  if (box.bottom > 0 && box.top < innerHeight) return;
  ignore(event);
  event.target.scrollIntoView({ block: "center" });
}

addEventListener("pointermove", (event) => (pointer = event), true);
addEventListener("pointerdown", guardPress, true);
addEventListener("pointercancel", () => (press = null), true);
addEventListener("click", guardClick, true);
addEventListener("keydown", guardKey, true);
