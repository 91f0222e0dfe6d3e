"""Errors whose message is written for the user. Pages and the command line show them without a traceback."""


class SocialrecError(Exception):
    """Base of every error that names its cause and its fix."""


class DataError(SocialrecError, ValueError):
    """The data cannot be read, or lacks what was asked of it."""


class ParameterError(SocialrecError, ValueError):
    """A model, preset or parameter is unknown, or a value is out of range."""


class PluginError(SocialrecError):
    """A user's own model failed. The message names the file and the line."""


class DivergenceError(SocialrecError, ArithmeticError):
    """Training blew up. The message names the parameter to lower."""
