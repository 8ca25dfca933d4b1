"""An output as word edits against its input, so that storing it stores no corpus sentence.

`=3 -1 +great =1` keeps three words, drops one, inserts "great" and keeps one.
"""

from difflib import SequenceMatcher


def changes(source: str, output: str) -> list[tuple[int, int, str]]:
    """Each span of the source's words that the output replaces, and what it has there."""
    words = output.split()
    steps = SequenceMatcher(None, source.split(), words, autojunk=False).get_opcodes()
    return [
        (start, end, " ".join(words[first:last]))
        for kind, start, end, first, last in steps
        if kind != "equal"
    ]


def to_edits(source: str, output: str) -> str:
    edits, place = [], 0
    for start, end, written in changes(source, output):
        if start > place:
            edits.append(f"={start - place}")
        if end > start:
            edits.append(f"-{end - start}")
        edits += [f"+{word}" for word in written.split()]
        place = end
    if rest := len(source.split()) - place:
        edits.append(f"={rest}")
    return " ".join(edits)


def apply_edits(source: str, edits: str) -> str:
    """Raises ValueError unless the edits account for exactly the source's words."""
    words, output, place = source.split(), [], 0
    for edit in edits.split():
        kind, value = edit[0], edit[1:]
        if kind == "+" and value:
            output.append(value)
        elif kind in "=-" and value.isdecimal():
            output += words[place : place + int(value)] if kind == "=" else []
            place += int(value)
        else:
            raise ValueError(f"'{edit}' is not an edit")
    if place != len(words):
        raise ValueError(f"the edits cover {place} words of a sentence that has {len(words)}")
    return " ".join(output)
