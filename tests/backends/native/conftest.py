import os
from importlib.util import find_spec

from twinarc.backends.native.kinds import KINDS

if not (os.environ.get("CI") or find_spec("twinarc.backends.native._kernels")):
    collect_ignore = ["test_kernels.py", "test_networks.py"]


def pytest_generate_tests(metafunc):
    """A test that takes ``kernels`` runs with each kind that the processor has."""
    if "kernels" in metafunc.fixturenames:
        from twinarc.backends.native import _kernels, operations

        names = [name for name in KINDS if _kernels.kind(name)]
        metafunc.parametrize("kernels", list(map(operations.Kernels, names)), ids=names)
