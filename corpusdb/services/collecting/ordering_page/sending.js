// A page that `collect` serves. Each answer goes to the server until that has said it is on disk.

const ID_PARAMETERS = ["prolific_pid", "participantid", "participant", "id"];
const RETRY_MS = 3000;
const TIMEOUT_MS = 20000;
const TYPING_MS = 500; // changes are sent this long after the last one
const COOKIE_DAYS = { working: 30, done: 1 }; // or a lab's many cookies would make each request too large for a proxy
const WITHOUT_SERVER = { checking: "unreachable", sending: "offline" }; // the states that cannot go on without it

const link = new Map([...new URLSearchParams(location.search)].map(([name, value]) => [name.toLowerCase(), value]));
const linkedId = ID_PARAMETERS.map((name) => link.get(name)).find(Boolean);

let person = null; // their id, the secret that only this browser has, and the key of their work
let agrees = false; // only from their click until the server's reply
let received = []; // for each text, the version of its answer that the server has on disk
let isBusy = false;
let isCutOff = false;
let timer = null;

// Who the person is. A browser has a storage for each port and cookies for the whole host, so the secret is in both.

const personKey = (id) => `corpusdb-${study.collection}-person-${id}`;
const cookieName = (id) => encodeURIComponent(personKey(id));

function newSecret() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function identify(id) {
  const known = recall(personKey(id)) ?? (person?.id === id ? person : { id, secret: newSecret() });
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${cookieName(id)}=`));
  person = { ...known, secret: cookie?.split("=")[1] ?? known.secret };
}

function remember(days) {
  keep(personKey(person.id), person);
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${cookieName(person.id)}=${person.secret}; Max-Age=${days * 24 * 60 * 60}; SameSite=Lax${secure}`;
}

function check(id, hasAgreed = false) {
  identify(id);
  agrees = hasAgreed;
  if (agrees) remember(COOKIE_DAYS.working); // before the secret is sent, so that a reply which is lost cannot lock the person out
  enter("checking");
  exchange();
}

// What is said to the server follows from the state, and its replies lead to the next.

const unsent = () => works.findIndex((work, number) => work.version > received[number]);
const isFinishing = () => state === "sending" || state === "offline";

function nextRequest() {
  const number = unsent();
  if (state === "checking" || state === "unreachable") return ["join", { agrees }];
  if (number >= 0) return ["answer", { number, ...works[number] }];
  if (isFinishing()) return ["finish", { versions: works.map((work) => work.version) }];
  return null;
}

async function post(path, body) {
  const patience = new AbortController(); // AbortSignal.timeout needs Safari 16
  const deadline = setTimeout(() => patience.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ collection: study.collection, ...person, ...body }),
      signal: patience.signal,
    });
    const reply = await response.json();
    if (!reply.state && !reply.received) throw new Error(response.statusText);
    return reply;
  } finally {
    clearTimeout(deadline);
  }
}

async function exchange() {
  clearTimeout(timer);
  if (isBusy) return;
  isBusy = true;
  try {
    for (let request = nextRequest(); request; request = nextRequest()) take(await post(...request));
    isCutOff = false;
  } catch {
    isCutOff = true;
    if (state in WITHOUT_SERVER) enter(WITHOUT_SERVER[state]);
    timer = setTimeout(exchange, RETRY_MS);
  }
  isBusy = false;
  render();
}

function take(reply) {
  received = reply.received ?? [];
  if (!reply.state) return;
  agrees = false;
  works = [];
  if (reply.key) {
    person.key = study.key = reply.key;
    remember(COOKIE_DAYS[reply.state]);
  }
  // After a reload, the form offers the id again, unless its owner has finished.
  history.replaceState(reply.state === "working" ? { id: person.id } : null, "");
  if (reply.state === "working") {
    study.tasks = reply.tasks;
    return begin(reply.works);
  }
  if (reply.state !== "refused") eraseWork(); // it is final, or another browser has it, or the person was forgotten
  byId("refusal").textContent = reply.refusal ?? "";
  byId("code").textContent = reply.code ?? "";
  byId("with-code").hidden = !reply.code;
  Object.assign(byId("completion"), { href: reply.url ?? "", hidden: !reply.url });
  enter(reply.state);
}

function eraseWork() {
  try {
    for (const key of Object.keys(localStorage)) if (person.key && key.startsWith(person.key)) keep(key, null);
  } catch {
    // A browser that refuses its storage has kept nothing.
  }
}

function afterChange() {
  clearTimeout(timer);
  timer = setTimeout(exchange, works[current].confirmed ? 0 : TYPING_MS);
}

function renderDelivery() {
  let message = received.some(Boolean) ? "All your work so far is saved." : "";
  if (unsent() >= 0) message = "Saving…";
  if (isCutOff) message = "Not saved yet: the server cannot be reached. Go on. This page keeps your work, and will send it.";
  if (byId("status").textContent !== message) byId("status").textContent = message; // or it is read out again
  byId("status").classList.toggle("alert", isCutOff);
  for (const name of document.querySelectorAll(".name")) name.textContent = person?.id ?? "";
}

// A typed id is never taken for granted, since somebody else may now be at this computer.
function start() {
  if (linkedId) return check(linkedId);
  byId("id").value = history.state?.id ?? byId("id").value;
  enter("who");
}

byId("who").addEventListener("submit", (event) => {
  event.preventDefault();
  check(byId("id").value.trim().normalize());
});
onClick("#agree", () => check(person.id, true));
onClick("#decline", () => enter("declined"));
onClick("#again, #back", start);
onClick("#finish", () => {
  enter("sending");
  exchange();
});
addEventListener("online", exchange);
addEventListener("beforeunload", (event) => (unsent() >= 0 || isFinishing()) && event.preventDefault());
addEventListener("storage", (event) => {
  if (!works.length || !event.key?.startsWith(study.key) || event.newValue !== null) return;
  works = []; // another tab has erased them, and the server knows why
  check(person.id);
});

start();
