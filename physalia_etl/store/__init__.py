"""Postgres and the photo folder."""
