"""One module a command or group. Each has an `app`, and imports its work only when called."""
