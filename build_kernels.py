"""Compile the C kernels into one extension module. Run it to rebuild them in a checkout.

It reads CC and CFLAGS, as make does.
"""

import argparse
import os
import platform
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PACKAGE = Path(__file__).parent / "src/twinarc/backends/native"
LIBRARY = "_kernels.abi3.so"

# Without contraction, every copy of an inlined loop rounds alike, wherever a row falls in a batch.
_FLAGS = "-std=c11 -O3 -fPIC -fvisibility=hidden -ffp-contract=off -fno-math-errno -Wall -Wextra"
_AVX2 = "-DLANES=8 -mavx2 -mfma"
_AVX512 = "-DLANES=16 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl"
_KINDS = {
    "avx2": _AVX2,
    "avx512": _AVX512,
    "avx_vnni": f"{_AVX2} -DVNNI -mavxvnni",
    "vnni": f"{_AVX512} -DVNNI -mavx512vnni",
    "amx": f"{_AVX512} -DVNNI -mavx512vnni -DAMX -mamx-tile -mamx-int8",
}


def has_kernels() -> bool:
    """Whether there are kernels for this platform. The stable ABI needs the interpreter's lock."""
    return (
        (sys.platform, platform.machine(), sys.implementation.name)
        == ("linux", "x86_64", "cpython")
        and sys.maxsize > 2**32
        and not sysconfig.get_config_var("Py_GIL_DISABLED")
    )


def build(library: Path) -> None:
    """Raises ``OSError`` if the compiler is missing or fails."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    compiler += [*_FLAGS.split(), *shlex.split(os.environ.get("CFLAGS", ""))]
    units = {
        "module": ["module.c", "-isystem", sysconfig.get_path("include")],
        "packing": ["packing.c"],
        "processor": ["processor.c"],
    }
    for kind, flags in _KINDS.items():
        units[kind] = ["kind.c", f"-DKIND={kind}_kernels", *flags.split()]
    library.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".build-", dir=library.parent) as folder:
        objects = [Path(folder, f"{name}.o") for name in units]
        for target, (source, *flags) in zip(objects, units.values(), strict=True):
            source_path = PACKAGE / "kernels" / source
            _run([*compiler, *flags, "-c", source_path, "-o", target])
        linked = Path(folder, LIBRARY)
        _run([*compiler, "-shared", *objects, "-lm", "-o", linked])
        linked.replace(library)  # a running program keeps the old file


def _run(command: list[str | Path]) -> None:
    if subprocess.run(command, check=False).returncode:
        raise OSError(f"the compiler {command[0]!r} failed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=PACKAGE, help="the library's folder")
    folder = parser.parse_args().into
    if not has_kernels():
        print("There are no kernels for this platform, so twinarc will use ONNX Runtime.")
        sys.exit()
    try:
        build(folder / LIBRARY)
    except OSError as error:
        sys.exit(f"The kernels were not built: {error}")
