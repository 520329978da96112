"""`python -m inlay` is the `inlay` command."""

from inlay_command import main

main()
