"""Let Ctrl-C end the ``twinarc`` command quietly while it is still importing.

The entry script imports the whole package before ``main`` runs, so ``twinarc/__init__.py``
imports this module first. ``main`` puts Python's handler back. Other programs are not affected.
"""

import os
import signal
import sys


def _is_command() -> bool:
    if sys.argv[:1] == ["-m"]:  # python -m is still looking for its module
        return sys.orig_argv[-len(sys.argv)] in ("twinarc", "-mtwinarc")
    return bool(sys.argv) and os.path.basename(sys.argv[0]) in ("twinarc", "twinarc.exe")


if _is_command() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
