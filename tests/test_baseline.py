"""`--baseline`, `--exclude`, and the warnings about ignore comments."""

import json

import pytest
from conftest import ILL_FORMED, NOT_MODELLED, SAFE, UNSAFE

ACCEPT = ("verify", "src", "--baseline", "known.json")
LOOKUP = "def lookup(table: dict[str, int], n: int) -> int:\n    return table['a'] // (n - 3)\n"
REFORMATTED = """\
# A new first line.
def lookup(
    table: dict[str, int],
    n: int,
) -> int:
    return (
        table["a"]  # The numerator.
        // (n - 3)
    )
"""


@pytest.fixture
def recorded(silu):
    silu.write("src/f.py", SAFE, LOOKUP, NOT_MODELLED)
    assert silu.run(*ACCEPT, "--update-baseline").status == 0
    return silu.folder / "known.json"


def test_baseline_is_sorted_and_versioned(recorded):
    aborts = {"lookup": ["division-by-zero: table['a'] // (n - 3)", "key: table['a']"]}
    functions = {"aborts": aborts, "undecided": ["guarded"], "proved": ["safe"]}
    assert recorded.read_text() == json.dumps({"version": 1, "files": {"src/f.py": functions}}, indent=2) + "\n"


def test_recorded_findings_survive_moving_and_reformatting(silu, recorded):
    silu.write("src/f.py", NOT_MODELLED, REFORMATTED, SAFE)
    assert silu.run("verify", "src").status == 1
    run = silu.run(*ACCEPT)
    assert (run.status, "witness" in run.stdout) == (0, False)
    assert silu.run(*ACCEPT, "--format", "sarif").json["runs"][0]["results"] == []


@pytest.mark.parametrize(
    ("source", "witness"),
    [
        (LOOKUP + UNSAFE, "unsafe(3)"),
        (LOOKUP.replace("    return", "    table['b']\n    return"), "table['b']"),
        (LOOKUP + "def safe(n: int) -> int:\n    return lookup({'a': 1}, n)\n", "safe(3)"),
    ],
    ids=["function", "place", "caller"],
)
def test_new_abort_fails(silu, recorded, source, witness):
    silu.write("src/f.py", source)
    run = silu.run(*ACCEPT)
    assert (run.status, run.stdout.count("witness: "), witness in run.stdout) == (1, 1, True)


def test_lost_proof_fails_even_where_undecided_is_allowed(silu, recorded):
    silu.write("src/f.py", NOT_MODELLED.replace("guarded", "safe"))
    run = silu.run(*ACCEPT, "--allow-undecided")
    assert (run.status, "src/f.py:1: safe is no longer proved" in run.stdout) == (1, True)


def test_new_undecided_function_is_undecided(silu, recorded):
    silu.write("src/g.py", NOT_MODELLED)
    assert (silu.run(*ACCEPT).status, silu.run(*ACCEPT, "--allow-undecided").status) == (3, 0)


def test_update_keeps_what_the_run_did_not_cover(silu, recorded):
    before = json.loads(recorded.read_text())["files"]
    other = silu.write("src/g.py", UNSAFE)
    silu.run("verify", "src/g.py", "--baseline", "known.json", "--update-baseline")
    silu.run(*ACCEPT, "--func", "safe", "--update-baseline")
    silu.run(*ACCEPT, "--exclude", "g.py", "--update-baseline")
    added = {"src/g.py": {"aborts": {"unsafe": ["division-by-zero: 10 // (n - 3)"]}}}
    assert json.loads(recorded.read_text())["files"] == before | added
    other.unlink()
    silu.write("src/f.py", SAFE)
    silu.run(*ACCEPT, "--update-baseline")
    assert json.loads(recorded.read_text())["files"] == {"src/f.py": {"proved": ["safe"]}}


def test_run_with_an_error_writes_no_baseline(silu, recorded):
    before = recorded.read_text()
    silu.write("src/f.py", ILL_FORMED)
    assert (silu.run(*ACCEPT, "--update-baseline").status, recorded.read_text()) == (2, before)


@pytest.mark.parametrize(
    ("text", "cause"), [('{"version": 2}', "version 2"), ("<<<<<<< HEAD\n", "line 1"), (SAFE, "another kind of file")]
)
def test_unusable_baseline_is_refused_and_kept(silu, recorded, text, cause):
    recorded.write_text(text)
    run = silu.run(*ACCEPT, "--update-baseline")
    assert (run.status, cause in run.stderr, recorded.read_text()) == (2, True, text)


def test_missing_baseline_says_how_to_make_one(silu):
    silu.write("src/f.py", SAFE)
    run = silu.run(*ACCEPT)
    assert (run.status, "--update-baseline" in run.stderr) == (2, True)


def test_baseline_as_windows_saves_it(silu, recorded):
    recorded.write_bytes(recorded.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert silu.run(*ACCEPT).status == 0


def test_paths_in_settings_start_from_their_file(silu, recorded):
    silu.write("pyproject.toml", "[tool.silu]\nbaseline = 'known.json'\nexclude = ['src/old']\n")
    silu.write("src/old/g.py", UNSAFE)
    silu.folder /= "src"
    run = silu.verify(".")
    assert (run.status, sorted(run.functions)) == (0, ["guarded", "lookup", "safe"])


@pytest.mark.parametrize("pattern", ["old", "old/", "./src/old", "src/*/g.py", "g*.py"])
def test_exclude(silu, pattern):
    silu.write("src/f.py", SAFE)
    silu.write("src/old/g.py", UNSAFE)
    assert silu.verify("src", "src/old/g.py", "--exclude", pattern).verdicts == {"safe": "ok"}


def test_excluded_file_still_counts_for_others(silu):
    silu.write("pack/__init__.py", "SIZE = 1\ndef share(n: int) -> int:\n    return n // SIZE\n")
    silu.write("pack/patch.py", "import pack\ndef spoil() -> None:\n    pack.SIZE = 0\n")
    verdicts = silu.verify("pack", "--exclude", "patch.py").verdicts
    assert list(verdicts) == ["share"]
    assert verdicts["share"] != "ok"


@pytest.mark.parametrize(
    ("source", "comment", "warning"),
    [
        (UNSAFE, "ignore[division-by-zero]", None),
        (SAFE, "ignore[overflow]", None),
        (NOT_MODELLED, "ignore[index]", None),
        (SAFE, "ignore[division-by-zero]", "is unused"),
        (UNSAFE, "ignore", "names no kind, so it hides any failure; write `ignore[division-by-zero]`"),
        (UNSAFE, "ignore[divison]", "'divison' is no kind"),
        (UNSAFE, "ignore: never 3", "ignores nothing"),
    ],
)
def test_warning_about_an_ignore_comment(silu, source, comment, warning):
    silu.write("f.py", source.rstrip(), f"  # silu: {comment}\n")
    found = silu.verify("f.py").json["warnings"]
    assert [(it["line"], warning in it["message"]) for it in found] == ([(2, True)] if warning else [])
    assert ("warning: " in silu.run("verify", "f.py").stderr) == bool(warning)
