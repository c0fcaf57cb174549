"""What the tests of the web page share between browsers."""

import os
import shutil

import pytest

# Called with a list of files, each a name and a text.
DROP_FILES = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def browser_path(name):
    """Without the browser, a test is skipped, except in CI."""
    path = shutil.which(name)
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {name} on PATH")
    return path
