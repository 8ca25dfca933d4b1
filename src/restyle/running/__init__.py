"""Starting the workflow from the `restyle` command."""
