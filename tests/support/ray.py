import os
import tempfile
from contextlib import contextmanager
from unittest import mock


@contextmanager
def ray_environment():
    # Ray's sockets need a shorter path than pytest's, and it writes a token into HOME.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        mock.patch.dict(
            os.environ,
            HOME=folder,
            RAY_TMPDIR=folder,
            # No node, command or client may look for an address or credentials elsewhere.
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
            RAY_USAGE_STATS_ENABLED="0",
            AWS_EC2_METADATA_DISABLED="true",
            AWS_DEFAULT_REGION="us-east-1",
            AWS_ACCESS_KEY_ID="dummy",
            AWS_SECRET_ACCESS_KEY="dummy-secret",
        ),
    ):
        yield
