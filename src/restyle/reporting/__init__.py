"""Tables and figures, made from result files. Nothing here imports torch."""
