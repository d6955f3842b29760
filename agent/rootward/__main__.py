import sys

from rootward.cli import entry_point

sys.exit(entry_point())
