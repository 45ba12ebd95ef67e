"""Errors that are meant to be read by a user."""


class UserError(Exception):
    """Something the user can mend. The message names the cause and the next step."""


class OutageError(UserError):
    """Something that every post needs is missing, so the failure counts against no post."""
