"""The two ways in which a job ends early."""


class InputError(Exception):
    """Input that cannot be used. The message is for the user: it names the file, the cause and the remedy."""


class Cancelled(Exception):
    """The person stopped the job."""
