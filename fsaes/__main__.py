"""`python -m fsaes` is the `fsaes` command."""

import sys

from fsaes.cli import main

if __name__ == "__main__":
    sys.exit(main())
