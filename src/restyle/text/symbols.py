"""The symbols that every vocabulary has before its words, and their numbers."""

SPECIALS = ("<pad>", "<s>", "</s>", "<unk>")
PAD, START, END, UNKNOWN = range(len(SPECIALS))
