"""The wheel's build hook: it adds the kernels where they compile, and goes on where they do not."""

import runpy
import shutil
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.mkdtemp()
        kernels = runpy.run_path(str(Path(self.root, "build_kernels.py")))
        if not kernels["has_kernels"]():
            return
        editable = version == "editable"
        library = Path(kernels["PACKAGE"] if editable else self._folder, kernels["LIBRARY"])
        try:
            kernels["build"](library)
        except OSError as error:
            self.app.display_warning(f"No kernels, so twinarc will use ONNX Runtime: {error}")
            return
        if not editable:
            build_data["force_include"][str(library)] = f"twinarc/backends/native/{library.name}"
            build_data["pure_python"] = False
            build_data["tag"] = f"cp311-abi3-{sysconfig.get_platform().replace('-', '_')}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._folder)
