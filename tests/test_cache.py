"""The cache of verdicts: what it reuses, what an edit reaches, and what damage to it costs."""

import os
import re
import shutil

import pytest
from conftest import PROVABLE, SILU, TESTS, UNSAFE, finish, python

SHOP = TESTS / "inputs/shop"


@pytest.fixture
def shop(silu):
    shutil.copytree(SHOP, silu.folder / "shop")
    silu.env |= {"SILU_CACHE": str(silu.folder / "cache"), "SILU_LOG": "debug"}
    return silu


def edit(silu, name, old, new):
    path = silu.folder / "shop" / name
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def timeless(run):
    return [function | {"seconds": 0} for function in run.json["functions"]]


def proved_afresh(run):
    return set(re.findall(r'verify\{function="([^"]+)"\}: done', re.sub(r"\x1b\[\d+m", "", run.stderr)))


def entries(silu):
    return sorted((silu.folder / "cache/verdicts").iterdir())


def test_second_run_proves_nothing(shop):
    first, second = shop.verify("shop"), shop.verify("shop")
    assert "each" in proved_afresh(first) and not proved_afresh(second)
    assert second.stdout == first.stdout and second.status == first.status == 1
    assert second.stderr.count("cached whole") == len(list(SHOP.glob("*.py")))
    del shop.env["SILU_LOG"]
    cached, uncached = (shop.run("verify", "shop", *flag).stdout.splitlines()[:-1] for flag in [[], ["--no-cache"]])
    assert cached == uncached


def test_comments_move_the_findings_and_cost_nothing(shop):
    before = shop.verify("shop").functions
    edit(shop, "report.py", "import os\n", "# Two more\n\nimport os\n")
    edit(shop, "limits.py", "    return count\n", "    # A remark.\n    return count  # And another.\n")
    after = shop.verify("shop")
    assert not proved_afresh(after)
    assert after.functions["stored"]["line"] == before["stored"]["line"] + 2
    assert after.functions["stored"]["reason"] != before["stored"]["reason"]
    assert timeless(after) == timeless(shop.verify("shop", "--no-cache"))


@pytest.mark.parametrize(
    ("name", "old", "new", "broken"),
    [
        ("limits.py", "count < 1", "count < 0", "each"),
        ("limits.py", "SHELVES = 4", "SHELVES = 0", "per_shelf"),
        ("items.py", "return 6", "return 0", "per_piece"),
        (
            "report.py",
            "def stored",
            "class Bag(Item):\n    def pieces(self) -> int:\n        return 0\ndef stored",
            "per_piece",
        ),
        ("prices.py", "_split(total, 2)", "_split(total, total)", "_split"),
        ("report.py", "    at = 0\n", "    from .prices import _split\n    at = _split(1, len(steps))\n", "_split"),
        ("limits.py", "    try:\n", "    SIZES.pop()\n    try:\n", "largest"),
        ("items.py", "self.labels.append(label)", "self.labels.clear()", "Item.label"),
        ("report.py", '    return f"', '    item.weight = 0\n    return f"', "Item.share"),
    ],
)
def test_edit_reaches_what_rests_on_it(shop, name, old, new, broken):
    assert shop.verify("shop").verdicts[broken] == "ok"
    edit(shop, name, old, new)
    cached = shop.verify("shop")
    assert cached.verdicts[broken] != "ok"
    assert timeless(cached) == timeless(shop.verify("shop", "--no-cache"))


def test_edit_spares_the_other_functions_and_files(shop):
    shop.verify("shop")
    edit(shop, "report.py", "if text else", "if len(text) > 1 else")
    run = shop.verify("shop")
    assert proved_afresh(run) == {"unrelated"}
    assert run.stderr.count("cached whole") == len(list(SHOP.glob("*.py"))) - 1


def test_new_function_spares_the_others(shop):
    shop.verify("shop")
    edit(shop, "prices.py", "def each(", UNSAFE + "\n\ndef each(")
    assert "unsafe" in (afresh := proved_afresh(shop.verify("shop"))) and not {"mean", "line", "Item.share"} & afresh


def test_random_edits(silu):
    run = python(TESTS / "generated/edits.py", "--silu", SILU, "--edits", 30, SHOP, env=silu.env, cwd=silu.folder)
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(run.stdout.split()[-4]) >= 10


def test_jobs_do_not_change_the_report(shop):
    one, many = (shop.verify("shop", "--no-cache", "--jobs", jobs) for jobs in "15")
    assert timeless(one) == timeless(many)
    assert not (shop.folder / "cache").exists()


def test_options_and_solvers_have_entries_of_their_own(shop):
    shop.write("a.py", PROVABLE, "def refuse(n: int) -> None:\n    raise ValueError\n")
    assert shop.verify("a.py").verdicts["refuse"] == "ok"
    assert shop.verify("a.py", "--check", "raise").verdicts["refuse"] == "abort"
    shop.env["SILU_Z3"] = str(shop.script("z3", f"import os, sys\nos.execv({shop.env['SILU_Z3']!r}, sys.argv)"))
    assert "provable" in proved_afresh(shop.verify("a.py"))


def test_run_for_one_function_leaves_the_rest_to_do(shop):
    shop.verify("shop", "--func", "each")
    whole = shop.verify("shop")
    assert "each" not in proved_afresh(whole) and "mean" in proved_afresh(whole)
    assert timeless(whole) == timeless(shop.verify("shop", "--no-cache"))


@pytest.mark.parametrize("damage", [lambda it: b"", lambda it: it[:-40], lambda it: it.replace(b'"abort"', b'   "ok"')])
def test_damaged_entry_is_a_miss(shop, damage):
    first = shop.verify("shop")
    for entry in entries(shop):
        entry.write_bytes(damage(entry.read_bytes()))
    second = shop.verify("shop")
    assert timeless(second) == timeless(first) and "mean" in proved_afresh(second)


def test_concurrent_runs_agree(shop):
    del shop.env["SILU_LOG"]
    runs = [finish(it) for it in [shop.start("verify", "--format", "json", "shop") for _ in range(3)]]
    assert timeless(runs[0]) == timeless(runs[1]) == timeless(runs[2]) == timeless(shop.verify("shop"))
    assert len(entries(shop)) == len(list(SHOP.glob("*.py")))


def test_oldest_entries_give_way(shop):
    for age, name in enumerate(["oldest", "older"], 1):
        path = shop.write(f"cache/verdicts/{name}")
        os.truncate(path, 200 << 20)
        os.utime(path, (age, age))
    shop.verify("shop")
    assert {"oldest", "older"} & {entry.name for entry in entries(shop)} == {"older"}


def test_cache_that_cannot_be_written_costs_only_time(shop):
    shop.env["SILU_CACHE"] = "/dev/null/cache"
    assert shop.verify("shop").verdicts["each"] == "ok"
