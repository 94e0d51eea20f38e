"""For the tests of modules that `import` can load."""

import io
import sys
import types
from collections.abc import Iterator
from pathlib import Path

import pytest

SOURCE_FOLDERS: list[str] = []


@pytest.fixture(autouse=True)
def fresh_imports(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Each test imports the code under test anew, so that no test sees what another did to a global."""
    folders = [Path(__file__).resolve().parent / folder for folder in SOURCE_FOLDERS]
    names = {path.name.removesuffix(".py") for folder in folders for path in folder.iterdir()}
    names -= {*sys.stdlib_module_names, __name__.partition(".")[0]}

    def forget() -> dict[str, types.ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in names}

    monkeypatch.setattr(sys, "path", [*map(str, folders), *sys.path])
    monkeypatch.setattr(sys, "argv", ["program"])
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    earlier = forget()
    yield
    forget()
    sys.modules.update(earlier)
