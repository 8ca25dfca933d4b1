"""Delete&Retrieve (Li et al. 2018)."""
