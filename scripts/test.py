"""Set up whatever is missing, then run the tests. Any arguments go to pytest: python3 scripts/test.py"""

import os
import sys

from environment import ROOT, hand_over, set_up

if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    set_up(for_tests=True)
    os.chdir(ROOT)
    hand_over("-m", "pytest", *sys.argv[1:])
