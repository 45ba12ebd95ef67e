"""The outcome rule."""
