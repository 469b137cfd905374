// What an ended session says, in plain words that claim no more than its interval does.

const NARROW = 0.5; // Up to this width of θ, one figure is a fair summary.
const UNINFORMATIVE = 1.8; // From this width on, the interval is nearly all of [1, 3].

const SUBJECT = "a right answer with two options";
const SAVED = "Your answers are saved, and you can close this page.";
const REASONS = {
  converged: "",
  decided: "Your answers were enough to choose a model, so no finer figure was needed.",
  exhausted: "The cases that we have allow no finer question.",
  out_of_questions: "The questions ran out before the figure could be made more exact.",
};

/** Gives `ending`, `finding` and `explanation`; and `range` if there is a figure to draw. */
export function describe({ status, answered, interval, estimate }) {
  if (!answered) {
    return {
      ending: "There is nothing to ask",
      finding: "No answer from you would change the result.",
      explanation: "You can close this page.",
    };
  }
  const ending = "Thank you, that was the last question";
  if (status === "inconsistent") {
    return {
      ending,
      finding: "Your answers point in different directions, so they give no reliable figure.",
      explanation:
        "That can happen when the task is unclear or a key slips. You can undo answers and " +
        "give them again, or ask the person who sent the link for a new one.",
    };
  }
  const width = interval.gamma - interval.beta;
  const reason = REASONS[status] ?? "";
  if (width >= UNINFORMATIVE) {
    const finding = `Your answers do not show how much ${SUBJECT} is worth to you.`;
    return { ending, finding, explanation: sentences(reason, SAVED) };
  }
  const range = [pairWorth(interval.beta), pairWorth(interval.gamma)];
  const [low, high] = range.map((worth) => worth.toFixed(2));
  const between = `between ${low} and ${high}`;
  const narrow = width <= NARROW;
  const figure = narrow ? `about ${pairWorth(estimate).toFixed(2)}` : `somewhere ${between}`;
  return {
    ending,
    finding: `To you, ${SUBJECT} is worth ${figure} of a single right answer.`,
    explanation: sentences(
      narrow && low !== high && `Your answers put it ${between}.`,
      reason,
      SAVED,
    ),
    range,
  };
}

function pairWorth(theta) {
  return (1 + theta) / 4;
}

function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}
