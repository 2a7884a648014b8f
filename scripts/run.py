"""Set up whatever is missing, then run `jigsight` with these arguments: python3 scripts/run.py --sample"""

import sys

from environment import ROOT, hand_over, set_up

if __name__ == "__main__":
    set_up(for_tests=False)
    hand_over(str(ROOT / "main.py"), *sys.argv[1:])
