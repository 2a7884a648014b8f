"""Processes that go on at the same moment."""

import os


def race(processes):
    """Each prints a line when it is ready, and then waits for one. Returns when all have ended."""
    for process in processes:
        assert process.stdout.readline()
    for process in processes:
        os.write(process.stdin.fileno(), b"\n")
    for process in processes:
        process.communicate()
