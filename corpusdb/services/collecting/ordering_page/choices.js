// The tasks `rate` and `prefer`: one or two passages to read, and one choice to make.

const choices = [...document.querySelectorAll("#choices input")];

const freshAnswer = () => ({ choice: null });
const isAnswered = (work) => work.answer.choice !== null;
const isTouched = (_task, work) => isAnswered(work);
const stopDragging = () => {};

// Without a task, it empties the view.
function showTask(task, work) {
  document.querySelectorAll(".passage p").forEach((passage, side) => {
    const lines = (task?.passages[side] ?? []).map((textContent) => Object.assign(document.createElement("span"), { textContent }));
    passage.dir = task?.direction ?? "";
    passage.replaceChildren(...lines);
  });
  for (const input of choices) input.checked = input.value === work?.answer.choice;
}

function summaryOf(task, { answer }) {
  const verdict = choices.find((input) => input.value === answer.choice).parentElement.textContent;
  return { verdict, sentences: task.passages[answer.choice === "right" ? 1 : 0] };
}

byId("choices").addEventListener("change", (event) => record({ answer: { choice: event.target.value }, confirmed: false }));
