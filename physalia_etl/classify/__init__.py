"""Whether a post shows the animal."""
