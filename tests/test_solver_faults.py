"""A solver that misbehaves never yields `ok`, and never outlives `silu`."""

import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import HANG_SECONDS, PROVABLE, finish

# False, but only for inputs that no sampling finds.
REFUTABLE = "def refutable(a: int, b: int) -> None:\n    assert a + b != 987_654 or a - b != 123_456\n"
STAND_IN = """\
import os, signal, sys, time

if "--version" in sys.argv:
    print("Z3 version 4.15.0 - 64 bit")
    sys.exit()
is_first = not os.path.exists("pids")
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)


def answer(after_reset, rest):
    for line in sys.stdin:
        if line.startswith("(reset"):
            reply = after_reset
        elif line.startswith("(check-sat"):
            print(reply)
            reply = rest
        elif line.startswith("(get-info"):
            print("(:rlimit 1)")
        elif line.startswith("(echo"):
            print(line.split('"')[1], flush=True)


if {once} and not is_first:
    os.execv({z3!r}, [{z3!r}, *sys.argv[1:]])
{fault}
"""
HANG = f"time.sleep({2 * HANG_SECONDS})"
FAULTS = {
    "hangs": HANG,
    "exits": "sys.exit(1)",
    "is-killed": "sys.stdin.readline(); os.kill(os.getpid(), signal.SIGKILL)",
    "prints-garbage": "answer('$%&(', '$%&(')",
    "prints-without-end": "while True: sys.stdout.buffer.write(b'\\xff' * 65536)",
    "always-says-unsat": "answer('unsat', 'unsat')",
    "says-unsat-after-an-error": "answer('sat', '(error \"bad term\")\\nunsat')",
    "says-sat-with-no-model": "answer('sat', 'sat')",
    "gives-up": "answer('sat', 'unknown')",
}


def install(silu, fault, once=False):
    source = STAND_IN.format(fault=fault, once=once, z3=silu.env["SILU_Z3"])
    silu.env["SILU_Z3"] = str(silu.script("z3", source))


def started(silu):
    record = silu.folder / "pids"
    return [int(pid) for pid in record.read_text().split()] if record.exists() else []


def is_running(pid):
    """A zombie has ended, though nothing may be there to collect it."""
    if sys.platform != "linux":
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False).stdout
        return state.strip()[:1] not in (b"", b"Z")
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def eventually(condition):
    deadline = time.monotonic() + HANG_SECONDS / 4
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def assert_none_survives(silu):
    assert started(silu)
    assert eventually(lambda: not any(map(is_running, started(silu))))


@pytest.mark.parametrize("fault", FAULTS)
def test_faulty_solver_proves_nothing(silu, fault):
    install(silu, FAULTS[fault])
    silu.write("f.si", PROVABLE, REFUTABLE)
    run = silu.verify("f.si", "--allow-undecided", "--timeout", "1" if fault == "hangs" else "10")
    is_broken = fault not in ("hangs", "gives-up")
    assert (run.status == 2, "the solver failed" in run.stderr) == (is_broken, is_broken)
    assert run.verdicts["provable"] == "unknown"
    assert run.functions["provable"]["reason"]
    assert run.verdicts["refutable"] in ("unknown", "abort")
    assert_none_survives(silu)


@pytest.mark.parametrize("fault", ["hangs", "exits", "prints-garbage", "always-says-unsat"])
def test_remaining_functions_are_still_verified(silu, fault):
    install(silu, FAULTS[fault], once=True)
    silu.write("f.si", PROVABLE.replace("provable", "first"), PROVABLE, REFUTABLE)
    verdicts = silu.verify("f.si", "--jobs", "1", "--timeout", "3").verdicts
    assert verdicts.pop("first") in ("unknown", "ok")  # A second solver may have been asked.
    assert verdicts == {"provable": "ok", "refutable": "abort"}
    assert_none_survives(silu)


def test_solver_at_its_memory_limit_only_gives_up(silu):
    install(silu, "sys.exit(101)")
    silu.write("f.si", PROVABLE)
    run = silu.verify("f.si")
    assert (run.status, run.verdicts) == (3, {"provable": "unknown"})


@pytest.mark.parametrize("arguments", [["symbolic", "f.si"], ["equiv", "f.si:provable", "f.si:provable"]])
def test_dead_solver_is_an_error_for_other_commands(silu, arguments):
    install(silu, FAULTS["exits"])
    silu.write("f.si", PROVABLE)
    run = silu.run(*arguments)
    assert (run.status, "the solver failed" in run.stderr) == (2, True)


def test_symbolic_is_incomplete_when_the_solver_gives_up(silu):
    install(silu, FAULTS["gives-up"])
    run = silu.run("symbolic", "--source", PROVABLE, "--format", "json")
    function = run.functions["provable"]
    assert (function["complete"], function["dead_branches"]) == (False, [])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_no_solver_outlives_a_signal(silu, ending):
    if ending == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("only Linux tells a child that its parent was killed")
    install(silu, HANG)
    silu.write("f.si", PROVABLE, REFUTABLE)
    # A shell starts a background job with SIGINT ignored. A handler here gives the child the default again.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = silu.start("verify", "f.si", "--jobs", "2", "--timeout", str(HANG_SECONDS))
    signal.signal(signal.SIGINT, earlier)
    both_started = eventually(lambda: len(started(silu)) == 2)
    os.kill(process.pid, ending)
    assert finish(process).status == -ending
    assert both_started
    assert_none_survives(silu)


def test_solvers_own_children_end_with_it(silu):
    install(silu, f"if os.fork() == 0: print(os.getpid(), file=open('pids', 'a'), flush=True)\n{HANG}")
    silu.write("f.si", PROVABLE)
    process = silu.start("verify", "f.si", "--timeout", str(HANG_SECONDS))
    both_started = eventually(lambda: len(started(silu)) == 2)
    process.terminate()
    finish(process)
    assert both_started
    assert_none_survives(silu)
