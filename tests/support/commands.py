"""Running commands: twinarc's in this process where that will do, and others in their own."""

import contextlib
import io
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from twinarc.cli import run

_OWN_PROCESS = {"serve", "--ray"}  # these take over signals and logging, and start more processes


def command(name, *arguments, stdin=b"", **options):
    """Run a command of the tests' environment in a process of its own."""
    return subprocess.run(
        [Path(sys.executable).with_name(name), *map(str, arguments)],
        input=_encoded(stdin),
        capture_output=True,
        timeout=600,
        **options,
    )


def run_twinarc(*arguments, stdin=b"", cwd=None, **options):
    """Run ``twinarc`` and return a ``CompletedProcess``.

    It runs in this process, which saves the imports, unless an option such as ``env`` or
    ``preexec_fn`` shows that the process is what is tested.
    """
    arguments = list(map(str, arguments))
    if options or _OWN_PROCESS.intersection(arguments):
        return command("twinarc", *arguments, stdin=stdin, cwd=cwd, **options)
    with tempfile.TemporaryDirectory() as folder:
        given, output, errors = (Path(folder, name) for name in ("in", "out", "errors"))
        given.write_bytes(_encoded(stdin))
        with (
            io.TextIOWrapper(io.BufferedReader(_Pipe(given)), "utf-8") as reader,
            output.open("w", encoding="utf-8") as writer,
            errors.open("w", encoding="utf-8", errors="backslashreplace") as log,
            mock.patch.multiple(sys, stdin=reader, stdout=writer, stderr=log),
            contextlib.chdir(cwd or "."),
        ):
            status = run(arguments)
        return subprocess.CompletedProcess(
            arguments, status, output.read_bytes(), errors.read_bytes()
        )


def twinarc_output(*arguments, **options):
    result = run_twinarc(*arguments, **options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def twinarc_error(*arguments, status=1, **options):
    result = run_twinarc(*arguments, **options)
    assert result.returncode == status, result.stderr.decode()
    assert b"Traceback" not in result.stderr
    return result.stderr.decode()


class _Pipe(io.FileIO):
    def seekable(self):
        return False


def _encoded(text):
    return text.encode() if isinstance(text, str) else text
