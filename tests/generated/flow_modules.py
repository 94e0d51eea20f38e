"""Generates a module from the forms of `flow_forms.py`, given a seed and the module's number.

Each *subject* (`f0`, `f1`, ...) has its own helpers. Its body records what ran, and it ends in a check on that record,
which is written after CPython has run the body. A safe check admits only what was seen, and a failing one excludes
only the rarest record. So a prover that skips or reorders a block is likely to give a false verdict on either.
"""

import ast
import enum
import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from random import Random

import flow_calls
import modules
import score
from flow_forms import CLASSES, CONSTRUCTOR, ERRORS, FEATURES, HELPERS, PHRASES, PRELUDE
from statements import indent

SUBJECTS = 10
MOST_LINES = 16
"""In the body of a subject or a helper."""
MOST_HELPERS = 4
ATTEMPTS = 25
"""To fit one draw of features. Drawing afresh each time would favour the short and harmless ones."""
MOST_RECORDS = 6
"""That a check lists."""
AFTER_A_JUMP = re.compile(r"^( +)(return|raise|break|continue)\b.*\n\1\S", re.MULTILINE)
DRAFT = "<draft>"

Scope = dict[str, list[str]]
"""The phrases that depend on the place: the ints in reach, the jumps allowed, and so on."""

FUNCTION: Scope = {
    "var": ["a"],
    "list": ["[1, 2, 0][: <var> % 4]", "[<var> % 3, 2]"],
    "note": ["total = total * 10 + VALUE", "log.add(VALUE)"],
    "jump": ["return {{total ~ <digit>}}"],
    "own": ["NOTE <digit>"],
}
SCOPES: dict[str, Scope] = {
    "function": FUNCTION,
    "bare": FUNCTION,
    "coroutine": FUNCTION | {"await": []},
    "generator": FUNCTION | {"jump": ["return"], "own": ["yield <value>"]},
    "context": FUNCTION | {"jump": ["NOTE <digit>"]},
    "method": FUNCTION | {"var": ["self.a"], "note": ["self.log.add(VALUE)"]},
}
# For each kind of subject: how it starts, and how it ends, given the statement CHECK or the int VALUE.
SHAPES = {
    "function": ("def {}({}) -> int:", "CHECK\nreturn total", "return VALUE"),
    "coroutine": ("async def {}({}) -> int:", "CHECK\nreturn total", "return VALUE"),
    "generator": ("def {}({}) -> Iterator[int]:", "yield total\nCHECK", "yield 0\nyield VALUE"),
    "context": ("@contextmanager\ndef {}({}) -> Iterator[int]:", "yield total\nCHECK", "yield 0\ntotal = VALUE"),
}


class Aim(enum.Enum):
    SAFE = enum.auto()
    FAILED_CHECK = enum.auto()
    ESCAPE = enum.auto()
    """An operation in the body fails, and nothing stops the exception."""


AIMS = {Aim.SAFE: 10, Aim.FAILED_CHECK: 7, Aim.ESCAPE: 3}


@dataclass(frozen=True)
class Module:
    source: str
    features: dict[str, list[str]]
    """Those of each subject."""


def generate(seed: int, number: int, weights: dict[str, int]) -> Module:
    random = Random(f"{seed}/flow/{number}")
    prelude = choose_texts(random, PRELUDE)
    parts, features = [prelude], {}
    for name in (f"f{index}" for index in range(SUBJECTS)):
        source, features[name] = subject(random, name, prelude, weights)
        parts.append(source)
    return Module("\n\n\n".join(parts) + "\n", features)


def subject(random: Random, name: str, prelude: str, weights: dict[str, int]) -> tuple[str, list[str]]:
    """The source of a subject and its helpers, and their features."""
    namespace = modules.load(prelude, "<prelude>")
    while True:
        aim = random.choices(list(AIMS), list(AIMS.values()))[0]
        features = random.choices(list(weights), list(weights.values()), k=random.choice((1, 2, 2, 2, 3, 3)))
        for _ in range(ATTEMPTS):
            draft = Draft(random, name, features)
            if draft.longest > MOST_LINES or len(draft.helpers) > MOST_HELPERS or draft.has_dead_code():
                continue
            records, crashes = draft.observe(dict(namespace))
            if records and crashes == (aim is Aim.ESCAPE):
                return draft.source(draft.check(records, aim is Aim.FAILED_CHECK)), features


class Draft:
    """A subject that lacks only its last check."""

    def __init__(self, random: Random, name: str, features: list[str]) -> None:
        self.random, self.name = random, name
        self.shape = "coroutine" if "async" in features else "function"
        for feature, shape in [("generator", "generator"), ("contextmanager", "context")]:
            if self.shape == "function" and feature in features and random.random() < 0.25:
                self.shape = shape
        extra: Scope = random.choice([{}, {"var": ["a", "b"]}, {"list": ["xs", "xs[:2]", "xs[:3]"]}])
        scope = SCOPES[self.shape] | {"note": FUNCTION["note"][:1] * 3 + FUNCTION["note"][1:]} | extra
        writer = Writer(random, name, features)
        body = "total = 0"
        while writer.pending:
            body += "\n" + writer.feature(scope)
        names = set(re.findall(r"\w+", body))
        self.body = "log = Log()\n" * ("log" in names) + body
        self.record = "total + 7 * log.value" if "log" in names else "total"
        self.parameters = "a: int" + ", b: int" * ("b" in names) + ", xs: list[int]" * ("xs" in names)
        self.helpers = writer.helpers
        self.longest = max(writer.longest, len(self.body.split("\n")) + 2)

    def source(self, ending: str) -> str:
        heading = SHAPES[self.shape][0].format(self.name, self.parameters)
        return "\n\n\n".join([*self.helpers, f"{heading}\n{indent(self.body)}\n{indent(ending)}"])

    def ending_with(self, statement: str) -> str:
        return SHAPES[self.shape][1].replace("CHECK", statement)

    def has_dead_code(self) -> bool:
        return bool(AFTER_A_JUMP.search(self.source("pass")))

    def observe(self, namespace: dict[str, object]) -> tuple[list[tuple[int, int]], bool]:
        """`a` and the record on each run that comes to the check, and whether any run crashes before it."""
        records: list[tuple[int, int]] = []
        source = self.source(self.ending_with(f"observe((a, {self.record}))"))
        tree, namespace["observe"] = ast.parse(source), records.append
        exec(compile(tree, DRAFT, "exec"), namespace)
        outcomes = flow_calls.outcomes(self.name, dict(score.functions(tree)), namespace)
        return records, any(flow_calls.is_crash(self.name, outcome.error, source, DRAFT) for outcome in outcomes)

    def check(self, records: list[tuple[int, int]], fails: bool) -> str:
        """The subject's last lines."""
        seen = Counter(record for _, record in records)
        pinned = self.random.choice(records)[0]
        when_pinned = sorted({record for a, record in records if a == pinned})
        values = []
        if not fails and len(seen) <= MOST_RECORDS:
            claim = self.one_of(sorted(seen))
            values.append(f"{ {record: index for index, record in enumerate(sorted(seen))} }[{self.record}]")
        elif not fails and len(when_pinned) <= MOST_RECORDS:
            claim = f"a != {pinned} or {self.one_of(when_pinned)}"
        else:
            fatal = seen.most_common()[-1][0]
            while not fails and fatal in seen:
                fatal += 1
            claim = f"{self.record} != {fatal}"
            values.append(f"100 // ({self.record} - {fatal})")
        if self.random.random() < 0.4:
            return self.ending_with(f"assert {claim}")
        return SHAPES[self.shape][2].replace("VALUE", self.random.choice([*values, f"[7][0 if {claim} else 1]"]))

    def one_of(self, records: list[int]) -> str:
        return f"{self.record} == {records[0]}" if len(records) == 1 else f"{self.record} in {tuple(records)}"


class Writer:
    """Expands forms for one subject, spending each of its features once."""

    def __init__(self, random: Random, subject: str, features: list[str]) -> None:
        self.random, self.subject = random, subject
        self.pending = list(features)
        self.helpers: list[str] = []
        self.longest = 0
        self.names_made = 0
        # With few classes of error in play, a handler often matches.
        errors = random.sample(list(ERRORS.values()), random.choice((1, 2, 2)))
        self.phrases = PHRASES | {
            "risk": [risk for risks, _ in errors for risk in risks],
            "catcher": [catcher for _, catchers in errors for catcher in catchers],
        }

    def feature(self, scope: Scope) -> str:
        return self.expand(self.random.choice(FEATURES[self.pending.pop()]), scope)

    def expand(self, form: str, scope: Scope) -> str:
        form = choose_texts(self.random, form)
        for name in dict.fromkeys(re.findall(r"\$(\w+)", form)):
            form = re.sub(rf"\${name}\b", self.fresh(name), form)
        lines, blocks_left = [], form.count("BLOCK")
        for line in form.split("\n"):
            text = line.strip()
            if text.startswith("BLOCK"):
                # Each block of a form is as likely to hold the next feature, and sometimes none does.
                text = self.block(enter(scope, text.split()[1:]), self.random.random() < 1 / (blocks_left + 0.2))
                blocks_left -= 1
            else:
                if text.startswith("NOTE "):
                    text = self.random.choice(scope["note"]).replace("VALUE", text.removeprefix("NOTE "))
                text = re.sub(r"<(\w+)>", lambda match: self.phrase(match[1], scope), text)
            if text:
                lines.append(textwrap.indent(text, line[: len(line) - len(line.lstrip())]))
        return "\n".join(lines)

    def block(self, scope: Scope, nests: bool) -> str:
        if nests and self.pending and (self.pending[-1] != "async" or "await" in scope):
            return self.feature(scope)
        return self.phrase("simple", scope)

    def phrase(self, name: str, scope: Scope) -> str:
        if name in HELPERS or name in CLASSES:
            return self.helper(name)
        return self.expand(self.random.choice(scope.get(name) or self.phrases[name]), scope)

    def helper(self, kind: str) -> str:
        """Defines a new function or class, and gives its name."""
        name = f"{self.fresh(kind)}_{self.subject}"
        if kind in CLASSES:
            methods = self.random.choice(CLASSES[kind]).replace("$self", name).split("\n\n")
            heading = f"class {name}:"
            body = "\n\n".join(self.expand(method, SCOPES["method"]) for method in [CONSTRUCTOR, *methods])
        else:
            scope, heading, bodies = HELPERS[kind]
            heading = self.expand(heading.replace("$self", name), SCOPES[scope])
            body = self.expand(self.random.choice(bodies).replace("$self", name), SCOPES[scope])
            body = "total = 0\n" * (scope != "bare" and "total" in body) + body
            self.longest = max(self.longest, len(body.split("\n")))
        self.helpers.append(f"{heading}\n{indent(body)}")
        return name

    def fresh(self, stem: str) -> str:
        self.names_made += 1
        return f"{stem}{self.names_made}"


def enter(scope: Scope, words: list[str]) -> Scope:
    """The scope of a BLOCK with these words."""
    names = [word for word in words if word not in ("loop", "handler", "closure")]
    if "handler" in words:
        raises = ["raise", *(f"raise {name}" for name in names)]
        raises += [f"raise <fault>(<digit>) from {name}" for name in names]
        return scope | {"jump": scope["jump"] + raises}
    if "closure" in words:
        scope = FUNCTION | {phrase: scope[phrase] for phrase in ("var", "list", "note")}
    if "loop" in words:
        scope = scope | {"jump": scope["jump"] + ["break", "continue"] * 2}
    return scope | {"var": scope["var"] + names * 2}


def choose_texts(random: Random, form: str) -> str:
    return re.sub(r"\{\{(.*?)\}\}", lambda match: random.choice(match[1].split("~")).strip(), form)
