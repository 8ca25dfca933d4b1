"""`restyle transfer`: rewriting lines, a Markdown document, or a column of a table."""
