"""One plain function for each kind of job. The workflow and `api` both call these."""
