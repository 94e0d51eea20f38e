"""Source files as editors save them, and files that cannot be read."""

import pytest
from conftest import SAFE

CLEAN = '''\
# A comment.
def text() -> None:
    lines = """é
"""
    assert len(lines) == 2 and ord(lines[0]) == 233
def ratio(count: int) -> int:
    if count > 0:
        return 10 // (count - 3)
    return 0
'''
VARIANTS = {
    "clean": ("f.si", CLEAN),
    "crlf": ("f.si", CLEAN.replace("\n", "\r\n")),
    "cr": ("f.si", CLEAN.replace("\n", "\r")),
    "bom": ("f.si", "\ufeff" + CLEAN),
    "bom-and-crlf": ("f.py", "\ufeff" + CLEAN.replace("\n", "\r\n")),
    "tabs": ("f.si", CLEAN.replace("    ", "\t")),
    "no-final-newline": ("f.si", CLEAN.rstrip()),
    "latin-1": ("f.si", CLEAN.replace("A comment.", "coding: latin-1").encode("latin-1")),
    "non-ascii-names": ("f.si", CLEAN.replace("count", "größe").replace("lines", "行")),
    "non-ascii-path": ("données/数.si", CLEAN),
    "spaces-in-path": ("my folder/my file.si", CLEAN),
}
UNREADABLE = {
    "missing": (None, "No such file"),
    "binary": (b"\x7fELF\x02\x01\x01\x00\x00\xff", "binary"),
    "truncated": (SAFE[:14], "cut short"),
    "truncated-string": (CLEAN[: CLEAN.index("é")], "cut short"),
    "undeclared-latin-1": (CLEAN.encode("latin-1"), "UTF-8"),
    "utf-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "unknown-encoding": ("# coding: klingon\n", "klingon"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_gives_the_same_verdicts(silu, variant):
    name, content = VARIANTS[variant]
    silu.write(name, content)
    run = silu.verify(name)
    assert (run.status, run.verdicts) == (1, {"text": "ok", "ratio": "abort"})
    [abort] = run.functions["ratio"]["aborts"]
    assert (abort["file"], abort["line"], abort["replay"]) == (name, 8, "ratio(3)")
    assert f"\n{name}:8: ZeroDivisionError" in silu.run("verify", name).stdout


@pytest.mark.parametrize("fault", UNREADABLE)
def test_unreadable_file_names_the_cause(silu, fault):
    content, cause = UNREADABLE[fault]
    if content is not None:
        silu.write("f.si", content)
    for command in ["verify", "symbolic", "check", "ir", "interpret"]:
        run = silu.run(command, "f.si")
        assert run.status == 2, command
        assert cause in run.stderr, command
        assert "f.si" in run.stderr, command
    for command in ["verify", "symbolic"]:
        run = silu.run(command, "f.si", "--format", "json")
        [error] = run.json["errors"]
        assert (run.status, error["file"]) == (2, "f.si")
        assert cause in error["message"]


@pytest.mark.parametrize("command", ["verify", "symbolic"])
def test_unknown_function_is_named(silu, command):
    silu.write("f.si", SAFE)
    arguments = [command, "f.si", "--func", "safe", "--func", "absent"]
    text, report = silu.run(*arguments), silu.run(*arguments, "--format", "json")
    assert (text.status, report.status) == (2, 2)
    assert "'absent'" in text.stderr
    assert "'absent'" in report.json["errors"][0]["message"]
