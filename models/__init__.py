"""The starter bundle."""
