"""What a post says beyond its place: language, dates and likeness to other posts."""
