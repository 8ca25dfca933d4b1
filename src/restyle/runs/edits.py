"""An output as word edits against its input, so that storing it stores no corpus sentence.

`=3 -1 +great =1` keeps three words, drops one, inserts "great" and keeps one.
"""

from difflib import SequenceMatcher


def to_edits(source: str, output: str) -> str:
    before, after = source.split(), output.split()
    edits = []
    for kind, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "equal":
            edits.append(f"={end - start}")
        else:
            edits += [f"-{end - start}"] * (end > start) + [f"+{word}" for word in after[first:last]]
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
