"""What each kind of survey shows and asks."""

from dataclasses import dataclass

from restyle.experiment.survey import Kind

ID = "id"
SAME = "same"


@dataclass(frozen=True)
class Form:
    shown: tuple[str, ...]
    questions: dict[str, str]
    """By their columns."""
    answers: tuple[str, ...]
    task: str


FORMS: dict[Kind, Form] = {
    "preference": Form(
        shown=("wanted style", "original", "A", "B"),
        questions={
            "style": "Which is more clearly in the wanted style?",
            "content": "Leaving style aside, which keeps more of what the original says?",
            "fluency": "Which has fewer mistakes and reads more naturally?",
            "overall": "Taking all three together, which is the better rewrite?",
        },
        answers=("A", "B", SAME),
        task="Each row has a sentence and two attempts, A and B, to rewrite it in the wanted style. "
        f"Answer `{SAME}` when you have no preference.",
    ),
    "scales": Form(
        shown=("original", "rewrite"),
        questions={
            "content": "Leaving style aside, how close is the rewrite to the original? 1: unrelated. "
            "2: only the topic is the same. 3: some content is shared. 4: roughly the same. "
            "5: nearly the same. 6: the same.",
            "fluency": "How well does the rewrite read by itself? From 1, not fluent, to 6, fully fluent.",
        },
        answers=tuple("123456"),
        task="Each row has a sentence and an attempt to rewrite it in another style.",
    ),
    "choice": Form(
        shown=("wanted style", "A", "B"),
        questions={
            "style": "Which is more likely to be in the wanted style? Choose one even if you have to guess."
        },
        answers=("A", "B"),
        task="Each row has two sentences, A and B.",
    ),
}


def instructions(form: Form) -> str:
    """They name no system, so that a rater cannot guess what is hoped for."""
    questions = "".join(f"- `{column}`: {text}\n" for column, text in form.questions.items())
    return (
        f"# Rating sentences\n\n{form.task}\n\n"
        f"Write one of {', '.join(f'`{answer}`' for answer in form.answers)} in each empty cell:\n\n"
        f"{questions}\n"
        "Ignore capitals, the spaces around punctuation, and an apostrophe that starts a cell.\n"
        f"Work alone. Leave the header and the `{ID}` column as they are, and save the sheet as CSV.\n"
    )
