"""The code that an autoload file holds, and that a worker runs as it starts."""

import sys

from .watchlist import NEIGHBOURS, target_modules

_NAMES = sorted({module.partition(".")[0] for module in (*target_modules(), *NEIGHBOURS)})

# A finder that finds nothing, but makes our import when a package that needs it is first sought.
# It stands alone: a program that uses no GPU loads none of ours, and the package may be absent.
# It lets go of Python's import lock meanwhile, for the reason that locks.py gives. By then
# Python has passed the place at which our hook goes into sys.meta_path, so it asks the hook itself.
AUTOLOAD_SOURCE = """\
import _imp, sys
class NumbaBootstrapAutoload:
    names, has_tried = NAMES, False
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] in self.names:
            self.has_tried or self.load()
            for finder in list(sys.meta_path):
                if type(finder).__module__.startswith("numba_bootstrap."):
                    return finder.find_spec(name, path, target)
    def load(self):
        depth = 0
        try:
            while True:
                _imp.release_lock()
                depth += 1
        except RuntimeError:
            pass
        try:
            if "numba_bootstrap" not in sys.modules:
                sys._numba_bootstrap_role = "helper"
            import numba_bootstrap
        except Exception:
            pass
        finally:
            vars(sys).pop("_numba_bootstrap_role", None)
            for _ in range(depth):
                _imp.acquire_lock()
        self.has_tried = True
sys.meta_path.insert(0, NumbaBootstrapAutoload())
if NumbaBootstrapAutoload.names & sys.modules.keys():
    NumbaBootstrapAutoload().load()
""".replace("NAMES", "{" + repr(_NAMES)[1:-1] + "}")


def has_autoload() -> bool:
    """Whether this Python has started with an autoload file, of any format."""
    return any(type(finder).__name__ == "NumbaBootstrapAutoload" for finder in sys.meta_path)
