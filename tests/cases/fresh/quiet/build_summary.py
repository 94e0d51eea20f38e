"""Turns the results of a build into a line of text."""
from typing import TypedDict


class _Required(TypedDict):
    name: str
    seconds: int


class Step(_Required, total=False):
    log_url: str


# expect: ok
def tally(codes: list[int]) -> str:
    seen = dict(passed=0, failed=0, killed=0)
    for code in codes:
        if code == 0:
            outcome = "passed"
        elif code < 0:
            outcome = "killed"
        else:
            outcome = "failed"
        seen[outcome] += 1
    return f"{seen['passed']} passed, {seen['failed'] + seen['killed']} did not"


# expect: abort key
# witness: tally_retries([75])
def tally_retries(codes: list[int]) -> str:
    seen = dict(passed=0, failed=0)
    for code in codes:
        if code == 0:
            outcome = "passed"
        elif code == 75:
            outcome = "retry"
        else:
            outcome = "failed"
        seen[outcome] += 1
    return f"{seen['passed']} passed, {seen['failed']} did not"


def _timing(started: int, ended: int | None) -> dict[str, int]:
    timing = {"started": started, "attempts": 1}
    if ended is not None:
        timing["elapsed"] = ended - started
    return timing


# expect: ok
def started_line(started: int, ended: int | None) -> str:
    timing = _timing(started, ended)
    return f"attempt {timing['attempts']} began at {timing['started']}"


# expect: abort key
# witness: elapsed_line(5, None)
def elapsed_line(started: int, ended: int | None) -> str:
    timing = _timing(started, ended)
    return f"attempt {timing['attempts']} took {timing['elapsed']} s"


# expect: ok
def step_line(step: Step) -> str:
    link = f" <{step['log_url']}>" if "log_url" in step else ""
    return f"{step['name']} ({step['seconds']} s){link}"


# expect: abort key
# witness: slow_step_line({"name": "link", "seconds": 61})
def slow_step_line(step: Step) -> str:
    link = f" <{step['log_url']}>" if step["seconds"] > 60 else ""
    return f"{step['name']} ({step['seconds']} s){link}"
