"""Lets `python -m crsklearn` stand for the command."""

import sys

from crsklearn._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
