"""Apart from the code that raises it, so that catching it loads no torch."""


class WeightsError(Exception):
    """A weights file that cannot be used; the message is written for the user."""
