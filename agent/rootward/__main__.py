import sys

from rootward.cli import main

sys.exit(main())
