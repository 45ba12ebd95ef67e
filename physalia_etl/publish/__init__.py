"""Records on their way out: exports and backups."""
