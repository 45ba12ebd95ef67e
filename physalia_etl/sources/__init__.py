"""Where posts come from: live services and the files that researchers hold."""
