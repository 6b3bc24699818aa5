"use strict";
// Pointing at an entity lights its chain. A click or a tap keeps it lit, and the bar then walks along it.

const bar = document.getElementById("bar");
let kept = null; // the number of the entity that stays lit
let current = null; // the unit from which the bar's arrows move on

const entityAt = (target) => target.closest("[data-entity]")?.dataset.entity ?? null;
const unitsOf = (entity) => [...document.querySelectorAll(`.unit:has([data-entity="${entity}"])`)];

function light(entity) {
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  bar.hidden = entity === null;
  bar.classList.toggle("kept", kept !== null);
  if (entity === null) return;
  const chain = [...document.querySelectorAll(`[data-entity="${entity}"]`)];
  for (const element of chain) element.classList.add("lit");

  const chip = chain.find((element) => element.matches(".chip"));
  const label = chip ? chip.textContent : chain[0].title;
  const id = chip && chip.dataset.id !== label ? ` (id ${chip.dataset.id})` : "";
  const units = document.querySelectorAll(".unit").length;
  document.getElementById("about").textContent = `${label}${id}: in ${unitsOf(entity).length} of ${units} units`;
}

function keep(entity) {
  kept = entity;
  light(kept);
}

function walk(step) {
  const units = unitsOf(kept);
  const at = units.indexOf(current);
  current = units.at(at < 0 ? Math.min(step, 0) : (at + step) % units.length);
  current?.scrollIntoView({ block: "center" });
}

document.addEventListener("pointerover", (event) => {
  if (event.pointerType === "mouse" && kept === null) light(entityAt(event.target));
});
document.addEventListener("click", (event) => {
  if (bar.contains(event.target)) return;
  const entity = entityAt(event.target);
  current = event.target.closest(".unit");
  if (entity !== null || !event.target.closest("a, summary")) keep(entity === kept ? null : entity);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && keep(null));
document.getElementById("previous").addEventListener("click", () => walk(-1));
document.getElementById("next").addEventListener("click", () => walk(1));
document.getElementById("clear").addEventListener("click", () => keep(null));
