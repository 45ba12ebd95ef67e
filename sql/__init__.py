"""Migrations and example queries."""
