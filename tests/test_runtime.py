"""The runtime is proved, its contracts can be met, and each classic mistake in it turns a proof red."""

import shutil
import subprocess

import pytest
from conftest import SANITIZED, TESTS

RUNTIME = TESTS.parent / "runtime"
STRICT = ["--strict", "--check", "overflow"]

# The mistake: the file, the function that must notice, the text and what replaces it, and whether an input shows it.
MUTANTS = {
    "a copy one cell too long": ("rawlist", "delete", "stop, xs.len - stop)\n    xs.len -=", "stop, xs.len - stop + 1)\n    xs.len -=", True),
    "insert leaves cap stale": (
        "rawlist",
        "insert",
        "    reserve(xs, xs.len + 1)\n",
        "    if xs.len == xs.cap:\n        xs.items = raw.resize(xs.items, xs.cap, 2 * xs.cap + 1)\n",
        True,
    ),
    "doubling a capacity of 0": ("rawlist", "reserve", "max(2 * xs.cap, needed, 4)", "2 * xs.cap", True),
    "a negative subscript is one off": ("rawlist", "from_end", "length) else index + length", "length) else index + length - 1", True),
    "the length is in bounds": ("rawlist", "in_bounds", "raw.below(index, length) or", "0 <= index <= length or", True),
    "minus the length is not": ("rawlist", "in_bounds", "index + length >= 0", "index + length > 0", True),
    "a size overflows": ("rawlist", "repeated_length", "length > 0 and times > LONGEST // length", "length * times > LONGEST", True),
    "doubling is not enough": ("rawstr", "append", "max(2 * text.cap, length)", "2 * text.cap", True),
    "no lower clamp": ("rawstr", "clamp", "max(bound + length, 0)", "bound + length", True),
    "no upper clamp": ("rawstr", "clamp", "min(bound, length)", "bound", True),
    "no lower clamp backwards": ("rawstr", "clamp_backward", "max(bound + length, -1)", "bound + length", True),
    "no upper clamp backwards": ("rawstr", "clamp_backward", "min(bound, length - 1)", "bound", True),
    "a string index may be too negative": ("rawlist", "in_bounds", "(index < 0 and index + length >= 0)", "index < 0", True),
    "a byte's position may be negative": ("rawstr", "byte_at", "and 0 <= position < text.len", "and position < text.len", True),
    "a slot holds the bare index": ("rawdict", "link", "slot, table.used + 1)", "slot, table.used)", False),
    "the load limit ignores tombstones": ("rawdict", "add", "if table.used == table.cap:", "if table.len == table.cap:", False),
    "reindexing skips the last entry": ("rawdict", "compact", "0, lambda e: e)\n    while position < table.used:", "0, lambda e: e)\n    while position < table.used - 1:", False),
    "reindexing does not link the last": ("rawdict", "reindex", "while table.used < table.len:", "while table.used < table.len - 1:", False),
    "0 for the tombstone": ("rawdict", "remove", "raw.store(table.slots, slot, DELETED)", "raw.store(table.slots, slot, 0)", False),
    "a wrong width": ("rawutf8", "width", "3 if lead < 0xF0 else 4", "3 if lead < 0xF0 else 3", True),
    "continuation bytes are counted": ("rawutf8", "position_at", "0 if is_continuation(byte_at(text.bytes, at)) else 1", "1", False),
    "a borrowed string grows in place": ("borrowing", "any_callee", "variable = lent\n    retain(variable)\n    done", "variable = lent\n    done", True),
    "a shared string grows in place": ("borrowing", "any_callee", "if string.count == 1:", "if string.count <= 2:", False),
    "the parameter is released": ("borrowing", "any_callee", "done += 1\n    release(variable)\n", "done += 1\n    release(variable)\n    release(lent)\n", True),
    "an item is lent without a count": ("borrowing", "lend_item", "    retain(item)\n    any_callee(item, cell, more, script)\n    release(item)\n", "    any_callee(item, cell, more, script)\n", True),
    "the guard is removed": ("guarding", "guarded_caller", "    guard(view, xs)\n", "", True),
    "the guard looks at the length alone": ("rawlist", "guard", "    if view.cap != xs.cap:", "    if view.len != xs.len:", True),
    "the header was never a copy": ("guarding", "guarded_caller", "    view.len, view.cap, view.items = xs.len, xs.cap, xs.items\n    buffer", "    buffer", False),
    "the guarded callee is left out": ("guarding", "guarded_caller", "    any_callee(xs, buffer, others, script)\n    append(xs, last)\n", "", True),
    "any callee goes unguarded": ("guarding", "unguarded_caller", "require(is_harmless(script) and 0", "require(0", False),
    "the unguarded callee is left out": ("guarding", "unguarded_caller", "    any_callee(xs, xs.items, others, script)\n    put(xs, at, last)\n", "", True),
    "an item is lent to any callee": ("lending", "harmless_callee", " and is_harmless(script))\n    require(rawlist.is_valid(heap.items) and is_valid(more) and are_apart(lent.text, more))", ")\n    require(rawlist.is_valid(heap.items) and is_valid(more) and are_apart(lent.text, more))", False),
    "a ring does not go round": ("rawring", "wrapped", "offset if offset < xs.cap else offset - xs.cap", "offset", True),
    "a ring's wrapped part is lost": ("rawring", "straighten", "    raw.copy(items, first, xs.items, 0, xs.len - first)\n", "", False),
    "a full ring is overwritten": ("rawring", "make_room", "if xs.len < xs.cap:", "if xs.len <= xs.cap:", True),
    "a ring's head goes below 0": ("rawring", "prepend", "(second if second > 0 else xs.cap) - 1", "second - 1", True),
    "a turn copies past the buffer": ("rawring", "send_back", "min(most, xs.cap - head, xs.cap - end)", "min(most, xs.cap - head)", False),
    "a gap swallows a live entry": ("rawdict", "note_gap", "(position + 1 - table.used, key", "(position - table.used, key", False),
    "a leap ends inside a character": ("rawutf8", "leap", "is_continuation(byte_at(text.bytes, offset)):\n            raw", "byte_at(text.bytes, offset) < 0:\n            raw", False),
}  # fmt: skip


@pytest.fixture
def scratch(silu):
    return shutil.copytree(RUNTIME, silu.folder / "runtime")


def test_the_runtime_is_proved(silu):
    run = silu.verify(*STRICT, str(RUNTIME))
    assert [function for function in run.json["functions"] if function["verdict"] != "ok"] == []
    assert {function["file"] for function in run.json["functions"]} == {
        str(it) for it in RUNTIME.glob("*.si") if it.stem != "effects"
    }
    assert run.status == 0


def test_the_contracts_hold_on_real_containers(silu, scratch):
    script = shutil.copy(TESTS / "runtime/exercise.si", scratch)
    assert silu.verify(*STRICT, "--func", "<module>", script).verdicts == {"<module>": "ok"}


@pytest.mark.parametrize("mistake", MUTANTS)
def test_a_mistake_turns_a_proof_red(silu, scratch, mistake):
    name, function, text, replacement, has_witness = MUTANTS[mistake]
    file = scratch / f"{name}.si"
    assert file.read_text().count(text) == 1
    file.write_text(file.read_text().replace(text, replacement))
    run = silu.verify(*STRICT, "--func", function, str(file))
    report = run.functions[function]
    assert report["verdict"] == "abort" or (not has_witness and report["reason"] == "the contracts do not prove it")


@pytest.mark.parametrize(
    ("column", "operation"),
    [("overwrites", it) for it in "SET_ITEM DELETE SPLICE PUT REMOVE CLEAR_TABLE SET_FIELD SET_GLOBAL".split()]
    + [("resizes", it) for it in "INSERT APPEND DELETE SPLICE".split()],
)
def test_calling_an_operation_harmless_turns_a_proof_red(silu, scratch, column, operation):
    table = scratch / "effects.si"
    before, after = table.read_text().split(f"def {column}")
    table.write_text(f"{before}def {column}{after.replace(operation, '-1', 1)}")
    name, function = ("lending", "harmless_callee") if column == "overwrites" else ("guarding", "any_callee")
    report = silu.verify(*STRICT, "--func", function, str(scratch / f"{name}.si")).functions[function]
    assert report["verdict"] == "abort" or report["reason"] == "the contracts do not prove it"


@pytest.mark.parametrize(
    ("text", "replacement", "function"),
    [
        ("characters == bytes->len && text_is_ascii(more)", "false", "concat"),
        (".cap = LONG(text)->cap,", ".cap = LONG(text)->cap + 1,", "append"),
    ],
)
def test_glue_that_breaks_a_precondition_is_caught(silu, text, replacement, function):
    """The programs in tests/programs are run with these checks on."""
    silu.write("join.si", 'import sys\nprint(len(b"\\xff" * (8 + len(sys.argv)) + b"\\x80"))\n')
    silu.env["SILU_CHECK_RUNTIME"] = "1"
    assert silu.run("build", "--emit", "c", "join.si", "-o", "join.c").status == 0
    code = (silu.folder / "join.c").read_text()
    assert code.count(text) == 1
    silu.write("join.c", code.replace(text, replacement))
    subprocess.run(["cc", *SANITIZED.split(), "-w", "join.c", "-lm", "-o", "join"], cwd=silu.folder, check=True)
    run = subprocess.run([silu.folder / "join"], capture_output=True, text=True, check=False)
    assert f"the glue breaks a precondition of `{function}`" in run.stderr


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("require(n > 0 and n < 0)\n    assert n == 7", "no input meets"),
        ("ghost_n = raw.table(1, lambda i: effect(xs))", "mixes proof code"),
        ("assert formula(n) or True\n    print(formula(n))", "mixes proof code"),
        ("assert partial(n) or True\n    assert n > 0", "mixes proof code"),
        ("ghost_most = max(xs)\n    print(xs[0])", "mixes proof code"),
        ("assert (n := 1) > 0\n    print(10 // n)", "mixes proof code"),
        ("assert xs[-1] == xs[-1]", "mixes proof code"),
        ("require(n > 0)\n    wrong(n)", "calls 'wrong', which is not proved"),
        ("subject(n, xs)", "no recursion"),
    ],
)
def test_an_unsound_argument_is_no_proof(silu, body, reason):
    silu.write(
        "f.si",
        "from silu import raw\n",
        "def effect(xs: list[int]) -> int:\n    xs.append(1)\n    return 1\n",
        "@raw.spec\ndef formula(n: int) -> bool:\n    return n > 0\n",
        "@raw.spec\ndef partial(n: int) -> bool:\n    if n > 0:\n        return True\n",
        "def wrong(n: int) -> None:\n    assert n > 0\n",
        f"def subject(n: int, xs: list[int]) -> None:\n    {body}\n",
    )
    report = silu.verify("--func", "subject", "f.si").functions["subject"]
    assert (report["verdict"], reason in report["reason"]) == ("unknown", True)
