"""The errors that Laughline raises on purpose. Each message is one line that a person can act on."""


class LaughlineError(Exception):
    """Something went wrong that is not a fault in the program."""


class InputError(LaughlineError):
    """A file, setting or argument cannot be used."""


class ModelError(LaughlineError):
    """A model is missing, damaged, or does not match this agent."""
