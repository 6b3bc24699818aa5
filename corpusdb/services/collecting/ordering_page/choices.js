// The tasks `rate` and `prefer`: one or two passages to read, and one choice to make.

const freshAnswer = () => ({ choice: null });
const isAnswered = (work) => work.answer.choice !== null;
const isTouched = (_task, work) => isAnswered(work);

function showTask(task, work) {
  document.querySelectorAll(".passage p").forEach((passage, side) => {
    const lines = task.passages[side].map((textContent) => Object.assign(document.createElement("span"), { textContent }));
    passage.dir = task.direction;
    passage.replaceChildren(...lines);
  });
  for (const input of document.querySelectorAll("#choices input")) input.checked = input.value === work.answer.choice;
}

byId("choices").addEventListener("change", (event) => record({ answer: { choice: event.target.value }, confirmed: false }));
