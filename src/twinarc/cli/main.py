"""The table of commands, and the process around them: signals and exit statuses."""

from __future__ import annotations

import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer

import twinarc
from twinarc.backends.native.kinds import ONNX, chosen_kernels
from twinarc.cli import commands
from twinarc.cli.progress import report
from twinarc.cli.windows import expand_paths_on_windows, is_closed_pipe
from twinarc.errors import Notice, TwinarcError, UsageError
from twinarc.formats.replacement import remove_unfinished_files
from twinarc.jobs.collector import collect_rarely

# Each module of commands/ has a function of its own name. The help lists parse first.
_COMMANDS = sorted(
    (each.name for each in iter_modules(commands.__path__)), key=lambda name: name != "parse"
)


def application(names: Sequence[str] = _COMMANDS) -> typer.Typer:
    """The command line with these commands. Each one takes time to import and to build."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_twinarc)
    for name in names:
        app.command()(getattr(import_module(f"{commands.__name__}.{name}"), name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        kernels = chosen_kernels()
        print(f"twinarc {twinarc.__version__} (kernels: {kernels.name if kernels else ONNX})")
        raise typer.Exit


def _twinarc(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, help="Show the version and the kernels."),
    ] = False,
) -> None:
    """Parse text into words, lemmas, tags, features, dependency trees and semantic graphs."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status, leaving the process as it was.

    The status is 1 for bad input or a bad model, 2 for a wrong call, and 128 + N after signal N.
    """
    first = (sys.argv[1:] if arguments is None else arguments)[:1]
    try:
        app = application([name for name in first if name in _COMMANDS] or _COMMANDS)
        group = typer.main.get_command(app)
        expand_paths_on_windows(group)
        with warnings.catch_warnings():
            warnings.simplefilter("always", Notice)
            warnings.showwarning = _show_warning
            group(arguments, prog_name="twinarc", windows_expand_args=False)
    except SystemExit as stop:
        return _fail(stop.code, 1) if isinstance(stop.code, str) else stop.code or 0
    except KeyboardInterrupt:  # typer catches it only once the command is running
        return 128 + signal.SIGINT
    except TwinarcError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        return _fail("twinarc: out of memory. Try fewer --threads, or shorter sentences.", 1)
    except OSError as error:
        return _fail_on_system_error(error)
    return 0


def main() -> None:
    """The entry point: set the process up for a command, run it, and exit."""
    collect_rarely()
    # As exceptions, so that unfinished files are removed on the way out.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    status = run()
    if status > 128:
        _exit_at_once(status)  # Python would wait for each thread to finish its sentences
    try:
        print(end="", flush=True)  # unlike sys.stdout.flush, this allows for there being none
    except OSError as error:  # output that cannot be written would fail once more when Python exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or _fail_on_system_error(error)
    sys.exit(status)


def _fail_on_system_error(error: OSError) -> int:
    if is_closed_pipe(error):
        return 1
    return _fail(f"{error.filename or 'twinarc'}: {error.strerror or error}", 1)


def _stop(received: int, _: object) -> None:
    """A second signal ends the process at once, so that it cannot break into the tidying up."""
    signal.signal(received, lambda *_: _exit_at_once(128 + received))
    sys.exit(128 + received)


def _exit_at_once(status: int) -> None:
    remove_unfinished_files()
    os._exit(status)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    report(f"warning: {message}")


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
