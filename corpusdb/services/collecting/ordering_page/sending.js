// A page that `collect` serves: consent first, then each answer goes to the server until that has said it is on disk.

const ID_PARAMETERS = ["prolific_pid", "participant", "id"];
const RETRY_MS = 3000;
const TIMEOUT_MS = 20000;
const TYPING_MS = 500; // changes are sent this long after the last one

const link = new Map([...new URLSearchParams(location.search)].map(([name, value]) => [name.toLowerCase(), value]));
const linkedId = ID_PARAMETERS.map((name) => link.get(name)).find(Boolean);
const collection = study.key;

let person = null; // their id, and the secret that only this browser has
let received = []; // for each text, the version of its answer that the server has on disk
let isSending = false;
let timer = null;

class Refusal extends Error {}

async function post(path, body) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...person, ...body }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const reply = await response.json();
  if (reply.refusal) throw new Refusal(reply.refusal);
  if (!response.ok) throw new Error(response.statusText);
  return reply;
}

function showStatus(message, isTrouble = false) {
  byId("closing").textContent = message;
  byId("closing").classList.toggle("alert", isTrouble);
}

function take(reply) {
  received = reply.received;
  if (!reply.code || unsent() >= 0) return;
  works = [];
  for (const id of ["work", "how", "closing"]) byId(id).hidden = true;
  byId("code").textContent = reply.code;
  byId("end").hidden = false;
  byId("end").focus();
}

const unsent = () => works.findIndex((work, number) => work.version > received[number]);

async function send() {
  clearTimeout(timer);
  if (isSending) return;
  isSending = true;
  try {
    for (let number = unsent(); number >= 0; number = unsent()) take(await post("answer", { number, ...works[number] }));
    showStatus(received.some(Boolean) ? "All your work so far is saved." : "");
  } catch (error) {
    if (error instanceof Refusal) return showStatus(error.message, true);
    showStatus("Not saved yet: the server cannot be reached. Go on working. This page keeps your work, and will send it.", true);
    timer = setTimeout(send, RETRY_MS);
  } finally {
    isSending = false;
  }
}

function afterChange() {
  if (!byId("closing").classList.contains("alert")) showStatus("Saving…");
  clearTimeout(timer);
  timer = setTimeout(send, works[current].confirmed ? 0 : TYPING_MS);
}

function afterLastText() {
  byId("closing").scrollIntoView({ block: "nearest" });
}

function newSecret() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function join(id) {
  // The secret is kept before it is sent, so that a reply which is lost cannot lock the person out.
  if (person?.id !== id) person = recall(`${collection}-person-${id}`) ?? { id, secret: newSecret() };
  keep(`${collection}-person-${id}`, person);
  clearTimeout(timer);
  byId("agree").disabled = true;
  try {
    const reply = await post("join", {});
    if (!linkedId) history.replaceState(null, "", `?participant=${encodeURIComponent(id)}`);
    Object.assign(study, { key: reply.key, tasks: reply.tasks });
    byId("welcome").hidden = true;
    byId("how").hidden = false;
    begin(reply.works);
    take(reply);
    send();
  } catch (error) {
    byId("agree").disabled = false;
    if (error instanceof Refusal) return showStatus(error.message, true);
    showStatus("The server cannot be reached. This page keeps trying.", true);
    timer = setTimeout(join, RETRY_MS, id);
  }
}

byId("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  join(linkedId ?? byId("id").value.trim());
});
addEventListener("online", () => works.length && send());
addEventListener("beforeunload", (event) => unsent() >= 0 && event.preventDefault());

if (!linkedId) {
  byId("who").hidden = false;
  byId("id").required = true;
} else if (recall(`${collection}-person-${linkedId}`)) {
  join(linkedId); // they have agreed before
}
