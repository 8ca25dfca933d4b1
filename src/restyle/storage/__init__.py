"""Files on disk: atomic writes, versioned records, and hashes of contents and of code."""
