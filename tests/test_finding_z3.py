"""Where `silu` looks for Z3, and how it fetches one. PATH holds only stand-ins, so no real pip ever runs."""

import os
import shutil
import signal
import time

import pytest
from conftest import PROVABLE, SILU, Z3, finish

CACHED = "cache/z3-5.5.0.0/bin/z3"
PLACES = ["chosen/z3", "beside/z3", CACHED, "path/z3"]
WRAPPER = """\
import os, sys
if "--version" in sys.argv:
    print("Z3 version {version} - 64 bit")
else:
    open("used", "w").write({name!r})
    os.execv({z3!r}, [{z3!r}, *sys.argv[1:]])
"""
# The pause lets a concurrent run meet half of an installation.
PIP = """\
import os, pathlib, sys, time
if "1" in (os.environ.get("PIP_USER"), os.environ.get("PIP_REQUIRE_VIRTUALENV")):
    sys.exit("ERROR: that cannot be combined with --target")
with open({log!r}, "a") as log:
    print(*sys.argv[1:], file=log)
folder = pathlib.Path(sys.argv[sys.argv.index("--target") + 1], "bin")
folder.mkdir(parents=True)
time.sleep(0.3)
if {fails}:
    sys.exit("ERROR: the index is unreachable")
(folder / "z3").symlink_to({z3!r})
"""


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    return shutil.copy(SILU, tmp_path_factory.mktemp("binary"))


@pytest.fixture(autouse=True)
def bare_machine(silu, binary):
    silu.binary = silu.folder / "beside/silu"
    silu.binary.parent.mkdir()
    silu.binary.hardlink_to(binary)
    silu.env = {"PATH": str(silu.folder / "path"), "SILU_CACHE": str(silu.folder / "cache")}
    silu.write("f.si", PROVABLE)
    install_pip(silu)


def install_pip(silu, fails=False):
    log = str(silu.write("pip.log"))
    silu.script("path/python3", PIP.format(log=log, fails=fails, z3=Z3))


def install_z3(silu, name, version="4.15.0"):
    return str(silu.script(name, WRAPPER.format(name=name, version=version, z3=Z3)))


def pip_calls(silu):
    return (silu.folder / "pip.log").read_text().splitlines()


@pytest.mark.parametrize("first", range(len(PLACES)), ids=PLACES)
def test_search_order(silu, first):
    paths = [install_z3(silu, place) for place in PLACES[first:]]
    if first == 0:
        silu.env["SILU_Z3"] = paths[0]
    assert silu.verify("f.si").verdicts == {"provable": "ok"}
    assert (silu.folder / "used").read_text() == PLACES[first]
    assert pip_calls(silu) == []


def test_old_z3_on_path_is_passed_over(silu):
    install_z3(silu, "path/z3", version="4.8.12")
    install_z3(silu, "later/z3")
    silu.env["PATH"] += f":{silu.folder / 'later'}"
    assert silu.verify("f.si").verdicts == {"provable": "ok"}
    assert (silu.folder / "used").read_text() == "later/z3"


@pytest.mark.parametrize("source", [None, "print('Python 3')", "raise SystemExit(1)"], ids=["missing", "other", "dies"])
def test_bad_silu_z3_ends_the_search(silu, source):
    install_z3(silu, "path/z3")
    if source:
        silu.script("chosen/z3", source)
    silu.env["SILU_Z3"] = chosen = str(silu.folder / "chosen/z3")
    run = silu.verify("f.si")
    assert (run.status, run.verdicts, pip_calls(silu)) == (2, {}, [])
    assert f"SILU_Z3 is set to {chosen}" in run.json["errors"][0]["message"]


@pytest.mark.parametrize("command", ["verify", "symbolic"])
def test_offline_lists_the_ways_to_get_one(silu, command):
    silu.env["SILU_OFFLINE"] = "1"
    run = silu.run(command, "f.si")
    assert (run.status, pip_calls(silu)) == (2, [])
    for way in ["SILU_OFFLINE", "pip install z3-solver", "PATH", "SILU_Z3"]:
        assert way in run.stderr


def test_concurrent_runs_fetch_once(silu):
    processes = [silu.start("verify", "f.si", "--format", "json") for _ in range(2)]
    runs = [*map(finish, processes), silu.verify("f.si")]
    assert [run.verdicts for run in runs] == [{"provable": "ok"}] * 3
    assert sum("Fetching" in run.stderr for run in runs) == 1
    [call] = pip_calls(silu)
    assert call.startswith("-m pip install ")
    assert "z3-solver==" in call
    assert (silu.folder / CACHED).is_file()


def test_failed_fetch_is_reported_and_can_be_retried(silu):
    install_pip(silu, fails=True)
    run = silu.run("verify", "f.si")
    assert run.status == 2
    assert "the index is unreachable" in run.stderr
    assert "SILU_Z3" in run.stderr
    assert not any(entry.is_dir() for entry in (silu.folder / "cache").iterdir())
    install_pip(silu)
    assert silu.verify("f.si").verdicts == {"provable": "ok"}


@pytest.mark.parametrize("setting", ["PIP_USER", "PIP_REQUIRE_VIRTUALENV"])
def test_fetch_overrides_settings_of_pip(silu, setting):
    silu.env[setting] = "1"
    assert silu.verify("f.si").verdicts == {"provable": "ok"}


def test_environment_without_pip_fetches_with_uv(silu):
    (silu.folder / "path/python3").rename(silu.folder / "path/uv")
    silu.script("path/python3", "raise SystemExit('python3: No module named pip')")
    assert silu.verify("f.si").verdicts == {"provable": "ok"}
    assert [call.split()[:2] for call in pip_calls(silu)] == [["pip", "install"]]


def test_signal_ends_pip_too(silu):
    pid = silu.folder / "pid"
    silu.script("path/python3", f"import os, time\nos.symlink(str(os.getpid()), {str(pid)!r})\ntime.sleep(60)")
    process = silu.start("verify", "f.si")
    while not pid.is_symlink() and process.poll() is None:
        time.sleep(0.01)
    process.terminate()
    assert finish(process).status == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int(os.readlink(pid)), 0)
