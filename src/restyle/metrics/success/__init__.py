"""A prediction of whether a person would accept a rewrite. See docs/explanation/success.md."""
