"""From a caption and a location tag to one place."""
