"""The parts of the HTML report. Its template, style sheet and scripts are in `page/`."""
