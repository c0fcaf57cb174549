"""Starting a Ray that keeps to this machine."""

from __future__ import annotations

import os
import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from twinarc.errors import TwinarcError

_ENVIRONMENT = {
    # On every system this means loopback, and no UDP route to 8.8.8.8 to learn an address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # it would pack up the current folder, corpus and all
}
# Ray has no public setting for these, so a later version may not have them.
_PRIVATE_SETTINGS: list[tuple[str, str, object]] = [
    # Ray reads these two from the environment on import, which may have come earlier.
    ("ray._private.ray_constants", "ENABLE_RAY_CLUSTER", False),
    ("ray._private.ray_constants", "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
    # Even with the dashboard and statistics off, this server asks three clouds for metadata.
    ("ray._private.node:Node", "start_api_server", lambda *_, **__: None),
]


def start_local(**options: Any) -> None:
    """Call ``ray.init(**options)`` for a new Ray that listens on loopback and contacts no host.

    With a version of Ray in which that cannot be ensured, it raises an error and starts nothing.
    """
    os.environ.update(_ENVIRONMENT)
    os.environ.pop("RAY_ADDRESS", None)  # workers would inherit it
    import ray.data

    with _private_settings():
        # On finding a TPU, Ray would ask Google's metadata server about it.
        resources = options.pop("resources", {}) | {"TPU": 0}
        ray.init("local", include_dashboard=False, resources=resources, **options)
    with suppress(AttributeError):  # they query the server that was not started
        ray.data.DataContext.get_current().issue_detectors_config.detectors = []


@contextmanager
def _private_settings() -> Iterator[None]:
    with ExitStack() as restore:
        for place, name, value in _PRIVATE_SETTINGS:
            try:
                owner = pkgutil.resolve_name(place)
                restore.callback(setattr, owner, name, getattr(owner, name))
            except (ImportError, AttributeError):
                raise TwinarcError(
                    f"this version of Ray has no {name}, so twinarc cannot keep it from contacting "
                    "other hosts, and will not start it. Install Ray 2.61, or start Ray yourself "
                    "and name its address."
                ) from None
            setattr(owner, name, value)
        yield
