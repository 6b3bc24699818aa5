// A page without a server: the person saves a file, and sends it back. `answers.py` reads that file.

const LAST_WORDS = "That was all. Thank you! Save your answers, and send the file back.";

const forgotten = () => unconfirmed().filter((number) => isTouched(study.tasks[number], works[number]));

function afterChange() {
  const finished = !unconfirmed().length;
  byId("forgotten").hidden = true;
  byId("save").classList.toggle("primary", finished);
  byId("closing").textContent = finished ? LAST_WORDS : "";
}

function afterLastText() {
  byId("save").focus();
  showClosing(LAST_WORDS);
}

function answersTo(task, { confirmed, answer, note, seconds }) {
  const head = { text: task.text, confirmed, note };
  if (!confirmed) return [head];
  return [{ ...head, seen: task.seen, ...answer, seconds: Math.round(seconds * 10) / 10 }, ...(task.ties ?? [])];
}

function download() {
  byId("forgotten").hidden = true;
  const open = unconfirmed().length;
  if (open && open === works.length && !works.some((work) => work.note.trim())) {
    return showClosing("Nothing was saved, since no text is confirmed. Press Confirm under each text.");
  }
  const answers = [...works.flatMap((work, number) => answersTo(study.tasks[number], work)), ...study.ties];
  const content = JSON.stringify({ ...study.header, saved: new Date().toISOString(), answers }, null, 1) + "\n";
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: study.file }).click();
  const lack = `It has no answer for ${open} of the ${works.length} texts, which you have not confirmed.`;
  const next = open ? `${lack} Confirm them and save again, or send it back as it is.` : "Please send that file back.";
  showClosing(`Saved as ${study.file}. ${next}`);
}

byId("save").addEventListener("click", () => {
  record();
  const numbers = forgotten().map((number) => number + 1);
  if (!numbers.length) return download();
  byId("forgotten").hidden = false;
  const which = numbers.length > 1 ? `texts ${numbers.join(", ")}` : `text ${numbers[0]}`;
  showClosing(`Not saved yet. You worked on ${which} without confirming, and only confirmed texts count.`);
});

byId("confirm-all").addEventListener("click", () => {
  for (const number of forgotten()) store(number, { confirmed: true });
  showProgress();
  download();
});
byId("save-without").addEventListener("click", download);

byId("start-over").addEventListener("click", () => {
  if (!confirm("Delete all your answers on this page, and start over?")) return;
  works.forEach((_, number) => store(number, freshWork(study.tasks[number])));
  clock = null;
  goTo(0);
  afterChange();
});

begin();
afterChange();
