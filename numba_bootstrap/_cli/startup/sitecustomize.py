"""`numba-bootstrap run` puts this folder on PYTHONPATH, so that workers start with the import too.

It is inherited by every Python that the program starts, so it must never fail or speak.
"""

import os
import sys


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    beside_package = os.path.dirname(os.path.dirname(os.path.dirname(here)))
    sys.path.append(beside_package)  # for a checkout, or a worker in another environment
    vars(sys)["_numba_bootstrap_role"] = "helper"
    try:
        __import__("numba_bootstrap")
    except (ImportError, SyntaxError):
        pass
    finally:
        vars(sys).pop("_numba_bootstrap_role", None)
        sys.path.pop()

    # Let the sitecustomize that this one hides have its turn.
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        sys.modules["sitecustomize"] = this
        if error.name != "sitecustomize":
            raise


if __name__ == "sitecustomize":
    _start()
