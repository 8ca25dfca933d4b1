"""Our own method: it edits a sentence, span by span."""
