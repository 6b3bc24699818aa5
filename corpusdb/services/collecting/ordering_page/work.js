// The person's work: one text at a time, then a review of all. It is kept in the browser.
//
// cards.js or choices.js gives the task: freshAnswer, isAnswered, isTouched, showTask, summaryOf and stopDragging.
// saving.js or sending.js gets the answers out: it calls begin, and gives afterChange and renderDelivery.

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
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

function store(number, change) {
  const work = works[number];
  const kept = recall(workKey(number))?.version ?? 0; // it is later if this tab slept while another was used
  if (change) Object.assign(work, change, { version: Math.max(work.version, kept) + 1 });
  if (work.version >= kept) keep(workKey(number), work);
}

// Add the time for which the text has been in view, and make a change to its work.
function record(change) {
  const work = state === "working" && works[current];
  if (work && clock !== null && !work.confirmed) work.seconds += (performance.now() - clock) / 1000;
  clock = work && !document.hidden ? performance.now() : null;
  if (!work) return;
  store(current, change);
  keep(study.key, current);
  if (!change) return;
  afterChange();
  render();
}

function renderProgress() {
  const { confirmed } = works[current];
  const done = works.length - unconfirmed().length;
  Object.assign(byId("progress"), { max: works.length, value: done });
  byId("count").textContent = `${done} of ${works.length} confirmed`;
  byId("heading").textContent = `Text ${current + 1} of ${works.length}`;
  byId("mark").textContent = confirmed ? "✓ Confirmed" : "Not confirmed";
  byId("mark").classList.toggle("confirmed", confirmed);
  byId("confirm").disabled = !isAnswered(works[current]);
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === works.length - 1;
}

// No state but these two has any answer in the document.
function showWork() {
  const work = state === "working" ? works[current] : null;
  showTask(work && study.tasks[current], work);
  byId("comment").value = work?.note ?? "";
  byId("answers").replaceChildren(...(state === "review" ? works.map(reviewRow) : []));
}

function reviewRow(work, number) {
  const row = byId("answer").content.firstElementChild.cloneNode(true);
  const task = study.tasks[number];
  const { verdict, sentences } = summaryOf(task, work);
  row.querySelector("b").textContent = `Text ${number + 1}${verdict ? `: ${verdict}` : ""}`;
  Object.assign(row.querySelector("p"), { textContent: sentences.join(" "), dir: task.direction });
  row.querySelector("button").setAttribute("aria-label", `Look again at text ${number + 1}`);
  row.querySelector("button").addEventListener("click", () => enter("working", number));
  return row;
}

// Go to the first text from `number` on that is not confirmed, or to the review if there is none at all.
function goOn(number = current) {
  const open = unconfirmed();
  if (open.length) enter("working", open.find((other) => other >= number) ?? open[0]);
  else enter("review");
}

// `saved` is the work that a server has. The browser's counts only where it is later.
function begin(saved = []) {
  clock = null;
  works = study.tasks.map((task, number) => {
    const [own, other] = [recall(workKey(number)) ?? freshWork(task), saved[number]];
    return other?.version >= own.version ? { ...other, seconds: Math.max(own.seconds, other.seconds) } : own;
  });
  current = recall(study.key) ?? unconfirmed()[0] ?? 0;
  if (unconfirmed().length) enter("working");
  else enter("review");
}

onClick("#confirm", () => {
  record({ confirmed: true });
  say(`Text ${current + 1} is confirmed.`);
  goOn();
});
onClick("#previous", () => enter("working", current - 1));
onClick("#next", () => enter("working", current + 1));
byId("comment").addEventListener("input", (event) => record({ note: event.target.value }));
document.addEventListener("visibilitychange", () => record());
addEventListener("pagehide", () => record());

// The page is open in another tab too.
addEventListener("storage", (event) => {
  const number = works.findIndex((_, other) => workKey(other) === event.key);
  const work = number >= 0 && recall(event.key);
  if (!work || work.version <= works[number].version) return;
  works[number] = work;
  if (state === "working" && number === current) enter("working");
  else if (["review", "sending", "offline"].includes(state)) goOn();
  else render();
});
