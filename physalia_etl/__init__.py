"""Turn public posts into records of the Portuguese man-of-war on Brazil's coast."""
