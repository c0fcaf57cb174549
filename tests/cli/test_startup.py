import signal
import subprocess
import sys
from pathlib import Path

import pytest

# Stands in for NumPy, so that Ctrl-C comes in the middle of `import twinarc`.
INTERRUPTING = "import signal; signal.raise_signal(signal.SIGINT)"


def interrupted(folder, monkeypatch, *line):
    (folder / "numpy.py").write_text(INTERRUPTING)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=":")
    return subprocess.run(
        line, capture_output=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )


@pytest.mark.parametrize(
    "command", [[Path(sys.executable).with_name("twinarc")], [sys.executable, "-m", "twinarc"]]
)
def test_ctrl_c_while_the_command_imports_is_quiet(tmp_path, monkeypatch, command):
    result = interrupted(tmp_path, monkeypatch, *command, "parse", "-q")
    assert (result.returncode, result.stderr) == (-signal.SIGINT, b"")


def test_another_program_still_gets_its_keyboard_interrupt(tmp_path, monkeypatch):
    program = "try: import twinarc; twinarc.load()\nexcept KeyboardInterrupt: print('caught')"
    assert interrupted(tmp_path, monkeypatch, sys.executable, "-c", program).stdout == b"caught\n"


def test_a_command_imports_no_other():
    program = (
        "import sys, twinarc.cli; twinarc.cli.run(['models', '--help']);"
        "print([name for name in sys.modules if '.commands.' in name], file=sys.stderr)"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert printed.stderr == "['twinarc.cli.commands.models']\n"
