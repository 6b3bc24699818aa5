"use strict";
// Pointing at an entity lights its chain. A click or a tap keeps it lit, and the arrows then walk along it.

const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };
const bar = document.getElementById("bar");
let kept = null; // the number of the entity that stays lit
let current = null; // the unit from which the arrows move on

const entityAt = (target) => target.closest("[data-entity]")?.dataset.entity ?? null;
const unitsOf = (entity) => [...document.querySelectorAll(`.unit:has([data-entity="${entity}"])`)];

function light(entity) {
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  bar.hidden = entity === null;
  bar.classList.toggle("kept", kept !== null);
  if (entity === null) return;
  const chain = [...document.querySelectorAll(`[data-entity="${entity}"]`)];
  for (const element of chain) element.classList.add("lit");

  const chip = chain.find((element) => element.matches(".chip"));
  const label = chip ? chip.textContent : chain[0].title;
  const id = chip && chip.dataset.id !== label ? ` (id ${chip.dataset.id})` : "";
  const units = unitsOf(entity);
  let where = `in ${units.length} of ${document.querySelectorAll(".unit").length} units`;
  if (kept !== null && current) {
    current.setAttribute("aria-current", "true");
    where = `${units.indexOf(current) + 1} of ${units.length}`;
  }
  document.getElementById("entity").textContent = label + id;
  document.getElementById("where").textContent = where;
}

// The bar takes the keyboard's focus while a chain is kept, and gives it back at the unit that was reached.
function keep(entity) {
  const back = (current ?? document).querySelector(`button[data-entity="${kept}"]`);
  kept = entity;
  light(kept);
  (kept === null ? back : document.getElementById("next"))?.focus({ preventScroll: true });
}

function walk(step) {
  const units = unitsOf(kept);
  const at = units.indexOf(current);
  current = units.at(at < 0 ? Math.min(step, 0) : (at + step) % units.length);
  current?.scrollIntoView({ block: "center" });
  light(kept);
}

document.addEventListener("pointerover", (event) => {
  if (event.pointerType === "mouse" && kept === null) light(entityAt(event.target));
});
document.addEventListener("click", (event) => {
  if (bar.contains(event.target) || event.target.closest("a, summary")) return;
  const entity = entityAt(event.target);
  current = event.target.closest(".unit");
  keep(entity === kept ? null : entity);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") keep(null);
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (kept !== null && isPlain && event.key in STEPS) {
    event.preventDefault();
    walk(STEPS[event.key]);
  }
});
document.getElementById("previous").addEventListener("click", () => walk(-1));
document.getElementById("next").addEventListener("click", () => walk(1));
document.getElementById("clear").addEventListener("click", () => keep(null));
