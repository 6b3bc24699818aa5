// A page without a server: the person saves a file, and sends it back. `answers.py` reads that file.

const forgotten = () => unconfirmed().filter((number) => isTouched(study.tasks[number], works[number]));

function afterChange() {} // nothing leaves the page until the person saves

function renderDelivery() {
  const numbers = forgotten().map((number) => number + 1);
  const open = unconfirmed().length;
  byId("which").textContent = `${numbers.length > 1 ? "texts" : "text"} ${numbers.join(", ")}`;
  byId("lacking").hidden = !open;
  byId("open").textContent = `${open} of the ${works.length}`;
}

function answersTo(task, { confirmed, answer, note, seconds }) {
  const head = { text: task.text, confirmed, note };
  if (!confirmed) return [head];
  return [{ ...head, seen: task.seen, ...answer, seconds: Math.round(seconds * 10) / 10 }, ...(task.ties ?? [])];
}

function download() {
  if (works.length && works.every((work) => !work.confirmed && !work.note.trim())) return enter("empty");
  const answers = [...works.flatMap((work, number) => answersTo(study.tasks[number], work)), ...study.ties];
  const content = JSON.stringify({ ...study.header, saved: new Date().toISOString(), answers }, null, 1) + "\n";
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: study.file }).click();
  enter("saved");
}

onClick("#save, #finish", () => (forgotten().length ? enter("unconfirmed") : download()));
onClick("#save-without", download);
onClick("#confirm-all", () => {
  for (const number of forgotten()) store(number, { confirmed: true });
  download();
});
onClick("#start-over", () => enter("erasing"));
onClick("#erase", () => {
  works.forEach((_, number) => store(number, freshWork(study.tasks[number])));
  goOn(0);
});
onClick("#back", goOn);

begin();
