"""Starts the `inlay` command. It stands apart from the package, so as not to wait for NumPy."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and a program that it starts would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = str(Path(__file__).with_name("inlay"))
    os.execv(program, [program, *sys.argv[1:]])
