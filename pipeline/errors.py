"""The ways in which a job ends early."""


class InputError(Exception):
    """Input that cannot be used. The message is for the user: it names the file, the cause and the remedy."""


class SaveError(Exception):
    """A file that could not be written, as on a full disk. The message is for the user; the old file is untouched."""


class Cancelled(Exception):
    """The person stopped the job."""
