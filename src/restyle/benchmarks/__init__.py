"""Speed and memory, measured by `restyle benchmark`. docs/speed.md gives the method."""
