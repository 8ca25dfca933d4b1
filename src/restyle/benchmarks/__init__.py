"""Speed and memory, measured by `restyle benchmark`. docs/explanation/speed.md gives the method."""
