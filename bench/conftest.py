import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from ratios import use_one_core

use_one_core()
