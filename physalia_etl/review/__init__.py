"""The review page and the bulletin."""
