// What every page does: one text at a time, with the person's work kept in the browser.
//
// cards.js or choices.js gives the task: freshAnswer, isAnswered, isTouched and showTask.
// saving.js or sending.js gets the answers out: it calls begin, and gives afterChange and afterLastText.

const byId = (id) => document.getElementById(id);
const study = JSON.parse(byId("study").textContent);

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

let works = [];
let current = 0;
let clock = null; // since when the text has been in view, or null if it is not

// Browsers give all local files one storage, so `study.key` tells this page's work from any other's.
const workKey = (number) => `${study.key}-${number}`;
const freshWork = (task) => ({ answer: freshAnswer(task), note: "", seconds: 0, confirmed: false, version: 0 });
const unconfirmed = () => [...works.keys()].filter((number) => !works[number].confirmed);

function load() {
  works = study.tasks.map((task, number) => recall(workKey(number)) ?? freshWork(task));
}

function store(number, change) {
  const work = works[number];
  if (change) Object.assign(work, change, { version: work.version + 1 });
  keep(workKey(number), work);
}

function record(change) {
  const work = works[current];
  if (!work) return;
  if (clock !== null && !work.confirmed) work.seconds += (performance.now() - clock) / 1000;
  clock = document.hidden ? null : performance.now();
  store(current, change);
  showProgress();
  if (change) afterChange();
}

function say(message) {
  byId("spoken").textContent = message;
}

function showProgress() {
  const { confirmed } = works[current];
  const done = works.length - unconfirmed().length;
  Object.assign(byId("progress"), { max: works.length, value: done });
  byId("count").textContent = `${done} of ${works.length} confirmed`;
  byId("state").textContent = confirmed ? "✓ Confirmed" : "Not confirmed";
  byId("state").classList.toggle("confirmed", confirmed);
  byId("confirm").disabled = !isAnswered(works[current]);
}

function showText() {
  byId("work").hidden = !works.length;
  if (!works.length) return;
  showTask(study.tasks[current], works[current]);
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

function confirmText() {
  record({ confirmed: true });
  say(`Text ${current + 1} is confirmed.`);
  const open = unconfirmed();
  if (open.length) goTo(open.find((number) => number > current) ?? open[0]);
  else afterLastText();
}

function showClosing(message) {
  byId("closing").textContent = message;
  say(message);
  byId("closing").closest("footer").scrollIntoView({ block: "nearest" });
}

// `saved` is the work that a server has. It is later than the browser's if that could not keep it.
function begin(saved = []) {
  load();
  works = works.map((work, number) => (saved[number]?.version > work.version ? saved[number] : work));
  current = recall(study.key) ?? 0;
  showText();
  record();
}

// The second click of a double click would confirm the next text unseen.
byId("confirm").addEventListener("click", (event) => event.detail < 2 && confirmText());
byId("previous").addEventListener("click", () => goTo(current - 1));
byId("next").addEventListener("click", () => goTo(current + 1));
byId("comment").addEventListener("input", (event) => record({ note: event.target.value }));
document.addEventListener("visibilitychange", () => record());
addEventListener("pagehide", () => record());
addEventListener("storage", (event) => {
  if (!works.length || !event.key?.startsWith(study.key)) return;
  load(); // the page is open in another tab too
  showText();
});
