// The page is in exactly one state, and shows the elements whose `data-in` names it. page.html has each state's words.
//
//   every page   working <-> review
//   mailed       working, review -> saved, empty, unconfirmed, erasing -> working, review
//   served       who -> checking (<-> unreachable) -> consent (<-> declined) -> checking -> working
//                review -> sending (<-> offline) -> done
//                and from any reply of the server: full, elsewhere, refused, consent, done

const byId = (id) => document.getElementById(id);
const study = JSON.parse(byId("study").textContent);

let state = null;

function onClick(selector, act) {
  for (const button of document.querySelectorAll(selector)) button.addEventListener("click", () => act());
}

function say(message) {
  byId("spoken").textContent = message;
}

// All that follows from the state and the work. It may run at any time, since it replaces nothing under the pointer.
function render() {
  document.body.dataset.state = state;
  for (const part of document.querySelectorAll("[data-in]")) part.hidden = !part.dataset.in.split(" ").includes(state);
  if (state === "working") renderProgress();
  renderDelivery();
}

// The only way to another state, or to another text. The new view is seen from its top, and has the focus there.
function enter(next, number = current) {
  const isNextText = state === "working" && next === "working";
  stopDragging();
  record();
  [state, current] = [next, number];
  record();
  showWork();
  render();
  const top = isNextText ? byId("heading") : document.querySelector("[data-in][tabindex]:not([hidden])");
  top.focus({ preventScroll: true });
  if (isNextText) byId("work").scrollIntoView();
  else scrollTo(0, 0);
  viewHasChanged();
}
