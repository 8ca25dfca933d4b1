"""A prediction of whether a person would accept a rewrite. See docs/success.md."""
