"""Checks the claims of `against_cpython.rs`, one pattern to a line of input."""

import json
import re
import signal
import sys
from collections import Counter

tally = Counter()


def main():
    assert sys.version_info[:2] == (3, 11), "the claims are about CPython 3.11"
    # CPython takes exponential time on a few patterns, even over short texts.
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    for line in sys.stdin.buffer:
        case = json.loads(line)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
            check(case["source"], case["flags"], case["outcome"])
        except KeyboardInterrupt:
            tally["slow"] += 1
        except Exception as error:
            tally["wrong"] += 1
            print(f"{case['source']!r} with flags {case['flags']}: {error!r}")
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(dict(tally))
    assert not tally["wrong"]
    # Refusing everything would also never be wrong.
    assert tally["answered"] > tally["unknown"] and tally["valid"] > tally["unsupported"]


def check(source, flags, claims):
    tally[claims if isinstance(claims, str) else "valid"] += 1
    if claims == "unsupported":
        return
    if claims == "invalid":
        assert is_invalid(lambda: re.compile(source, flags)), "is valid"
        return
    pattern = re.compile(source, flags)
    assert pattern.groups + 1 == len(claims["groups"])
    assert pattern.groupindex == {group["name"]: n for n, group in enumerate(claims["groups"]) if group["name"]}
    if claims["pieces"] == "invalid":
        assert is_invalid(lambda: pattern.sub(claims["replacement"], "")), claims["replacement"]
    for run in claims["runs"]:
        text = run["text"]
        for method, found, always in zip(("search", "match", "fullmatch"), run["found"], claims["always"], strict=True):
            find = getattr(pattern, method)
            assert not always or find(text), (method, "may fail", text)
            match = find(text, run["from"])
            check_matches([match] if match else [], found, claims, (method, text, run["from"]))
        check_matches(list(pattern.finditer(text)), run["all"], claims, ("finditer", text))
        if isinstance(claims["pieces"], list):
            expanded = pattern.sub(lambda match: expand(match, claims["pieces"]), text)
            assert expanded == pattern.sub(claims["replacement"], text), claims["replacement"]


def check_matches(matches, found, claims, call):
    tally["unknown" if found is None else "answered"] += 1
    spans = [[list(span) if span[0] >= 0 else None for span in match.regs] for match in matches]
    assert found is None or found == spans, (call, found, spans)
    for match in matches:
        for cover in claims["one_is_set"]:
            assert any(match[n] is not None for n in cover), (call, cover)
        for n, group in enumerate(claims["groups"]):
            assert holds(group, match[n], match), (call, n, match[n], group)


def holds(group, text, match):
    if text is None:
        return group["is_optional"] and all(match[n] is None for n in group["implied_by"])
    for kind, convert in (("int", int), ("hex", lambda text: int(text, 16)), ("float", float)):
        if group[kind]:
            convert(text)
    return (
        group["shortest"] <= len(text)
        and (group["longest"] is None or len(text) <= group["longest"])
        and not (group["is_unsigned"] and "-" in text)
        and (group["choices"] is None or text in group["choices"])
    )


def expand(match, pieces):
    return "".join(piece if isinstance(piece, str) else match[piece] or "" for piece in pieces)


def is_invalid(action):
    try:
        action()
    except re.error:
        return True
    return False


main()
