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


def test_plain_english_loads_no_library_that_it_does_not_need():
    program = (
        "import sys, twinarc.cli; twinarc.cli.run(['parse']);"
        "print({'regex', 'py3langid', 'numpy.ma'} & set(sys.modules), file=sys.stderr)"
    )
    text = "She gave me the book that she had been reading in the garden."
    line = [sys.executable, "-c", program]
    printed = subprocess.run(line, input=text, capture_output=True, text=True)
    assert ("\tgarden\t" in printed.stdout, printed.stderr) == (True, "set()\n")
