"""The files of a run's results, which outside scripts rely on."""

OUTPUT_COLUMNS = ("source", "to", "output")

HISTORY = "history.tsv"

# Each test sentence's share of a run's scores.
SENTENCES = "sentences.csv"

# How sure the model was of each output, one number a line. A stored run may have none.
CONFIDENCE = "confidence.txt"
