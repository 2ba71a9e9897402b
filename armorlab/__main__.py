"""`python -m armorlab` is the `armorlab` command."""

import sys

from armorlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
