"""The grammar of `flow.py`: exceptions, `with`, generators, closures and `async`. `flow_modules.py` expands it.

    <phrase>          one of PHRASES or of the scope's, or the name of a new helper from HELPERS or CLASSES
    {{this ~ that}}   either text
    $name             a fresh name, the same throughout the form
    NOTE value        appends a digit to `total` or to `log`, which thus record what ran, and in what order
    BLOCK words       statements. `loop`, `handler` and `closure` say what they are in, `$e` is the handler's exception,
                      and any other name is an int that they may read

Every form ends. Iterators are finite, a `while` takes its step before its block, and recursion counts down from 3.
"""

WEIGHTS = {
    "except": 10,
    "finally": 7,
    "jump": 6,
    "raise": 6,
    "loop": 7,
    "callee": 8,
    "recursion": 2,
    "manager": 5,
    "contextmanager": 4,
    "suppress": 2,
    "generator": 5,
    "cleanup": 3,
    "iter": 2,
    "iterator_class": 2,
    "generator_expression": 2,
    "adapter": 3,
    "closure": 5,
    "binding": 3,
    "function_value": 4,
    "decorator": 4,
    "async": 4,
}
"""How often each of FEATURES is drawn. A function and its helpers share one to three."""

PRELUDE = """\
import asyncio
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from types import TracebackType
from typing import Any


class Log:
    def __init__(self) -> None:
        self.value = 0

    def add(self, n: int) -> int:
        self.value = self.value * 10 + n
        return n


class Fault({{Exception ~ Exception ~ ValueError ~ ArithmeticError}}):
    def __init__(self, n: int) -> None:
        super().__init__({{n ~ "fault"}})
        self.code = n


class Minor(Fault):
    pass


class Major({{Fault ~ Minor ~ Fault, LookupError}}):
    def __init__(self, n: int) -> None:
        super().__init__(n + 1)
        self.level = n"""

# For each class: the statements that may raise it, and the classes that catch it. Some raise a builtin class on
# purpose, which differs from a failed operation only once it escapes.
ERRORS = {
    "ZeroDivisionError": (
        ["NOTE 2 // <var>", "NOTE 2 % (<var> - 1)", "NOTE <digit> // (<var> % 2)"],
        ["ZeroDivisionError", "ArithmeticError"],
    ),
    "IndexError": (
        ["NOTE (3, 4)[<var>]", "NOTE <list>[<int>] % 2", "NOTE <list>[1] % 2"],
        ["IndexError", "LookupError"],
    ),
    "KeyError": (
        ["NOTE {0: 5, 1: 6}[<var>]", "NOTE {1: 7}[<var> % 2]", "if <test>:\n    raise KeyError(<int>)"],
        ["KeyError", "LookupError"],
    ),
    "ValueError": (
        ["NOTE [2, 0].index(<var>)", 'NOTE int("x" if <test> else "4")', 'if <test>:\n    raise ValueError("no")'],
        ["ValueError"],
    ),
    "AssertionError": (["assert <test>"], ["AssertionError"]),
    "Fault": (["if <test>:\n    raise <fault>(<int>)"], ["Fault", "Fault", "Minor", "Major"]),
}
PHRASES = {
    "digit": list("123456789"),
    "small": list("012"),
    "int": ["<var>", "<var>", "<var>", "<small>"],
    "value": ["<digit>", "<digit>", "<var> % 3"],
    "test": ["<var> {{== ~ != ~ < ~ >}} <small>", "<var> % 2 == {{0 ~ 1}}"],
    "fault": ["Fault", "Minor", "Major"],
    "class": ["<catcher>"] * 6 + ["Exception", "{{TypeError ~ LookupError ~ ArithmeticError ~ Minor}}"],
    "classes": ["<class>", "<class>", "(<class>, <class>)"],
    "except": ["except <classes>:"] * 6 + ["except:", "except BaseException:"],
    "simple": ["NOTE <digit>"] * 5 + ["<risk>", "<risk>", "<jump>", "<exit>", "<own>"],
    "exit": ["if <test>:\n    <jump>"],
    "range": ["range(2)", "range(3)", "range(<var> % 3)", "(<var>, <small>)", "<list>"],
    "arguments": ["<int>, log", "<int>, log", "<int>, log=log"],
    "call": ["<callee>(<arguments>)"],
    "manager_note": [
        "NOTE <digit>",
        "NOTE (1 if kind is None else 2)",
        "NOTE (error.code % 3 if isinstance(error, Fault) else 4)",
        "if error {{is not ~ is}} None:\n    {{NOTE <digit> ~ NOTE <digit> ~ <risk>}}",
    ],
    "swallows": ["True", "<test>", "isinstance(error, <classes>)", "bool(kind and issubclass(kind, <class>))"],
    "wrapping": [
        "return step(*args, **kwargs) * 2 + <digit>",
        "return step(*args, **kwargs) - 2 * step(*args, **kwargs)",
        "return 100 // (step(*args, **kwargs) - <digit>)",
        "try:\n    return step(*args, **kwargs)\nexcept <classes>:\n    {{return <digit> ~ return -1 ~ raise}}",
    ],
}

CONSTRUCTOR = "def __init__(self, a: int, log: Log) -> None:\n    self.a = a\n    self.log = log"
EXIT = "(self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None)"
WRAPPER = "{{@wraps(step) ~ }}\ndef wrapper(*args: Any, **kwargs: Any) -> int:"
STEP = "(step: Callable[..., int]) -> Callable[..., int]:"

# For each kind of helper: the scope that its blocks have, its heading, and its bodies. `$self` is its name.
HELPERS = {
    "callee": (
        "function",
        "def $self(a: int, log: Log) -> int:",
        [
            "<risk>\nBLOCK\nreturn total",
            "BLOCK\n<risk>\nreturn total",
        ],
    ),
    "returner": (
        "function",
        "def $self(a: int, log: Log) -> int:",
        [
            "try:\n    <risk>\n    return {{total ~ log.add(<digit>)}}\nfinally:\n    NOTE <digit>\n    BLOCK",
            "try:\n    <risk>\n    <exit>\nexcept <classes>:\n    BLOCK handler\n    return <digit>\n"
            "else:\n    return total\nfinally:\n    BLOCK",
            "try:\n    <risk>\n    return <digit>\nfinally:\n    if <test>:\n        return total",
        ],
    ),
    "recursive": (
        "function",
        "def $self(a: int, log: Log) -> int:",
        [
            "if not 0 < a < 4:\n    <risk>\n    return total\ntry:\n    NOTE $self(a - 1, log)\n"
            "{{except <classes> ~ finally}}:\n    BLOCK\nreturn total",
            "BLOCK\n<risk>\nif 0 < a < 4:\n    NOTE $self(a - 1, log)\nreturn total",
        ],
    ),
    "decorated": (
        "function",
        "@<decorator>\n{{@<decorator> ~ @<factory>(<digit>) ~ ~ }}\ndef $self(a: int, log: Log) -> int:",
        ["BLOCK\n{{<risk> ~ log.add(<digit>)}}\nreturn total"],
    ),
    "configured": (
        "function",
        "@<factory>({{1 ~ 2}})\ndef $self(a: int, log: Log) -> int:",
        ["log.add(<digit>)\n<risk>\nreturn total"],
    ),
    "maker": (
        "bare",
        "def $self(a: int, log: Log) -> Callable[[int], int]:",
        [
            "total = 0\ndef step(n: int) -> int:\n    nonlocal total\n    total = total * 10 + n % 3 + 1\n"
            "    BLOCK closure n\n    return total\n{{total = <digit> ~ }}\nreturn step",
            "return lambda n: log.add({{n % 3 ~ 2 // (n - a)}}) + a % 2",
        ],
    ),
    "apply": (
        "function",
        "def $self(step: Callable[[int], int], a: int, log: Log) -> int:",
        [
            "NOTE step(a)\nBLOCK\nreturn total + step(<small>)",
            "try:\n    NOTE step(a)\nexcept <classes>:\n    BLOCK handler\nreturn total",
        ],
    ),
    "decorator": (
        "bare",
        f"def $self{STEP}",
        [
            f"{WRAPPER}\n    <wrapping>\nreturn wrapper",
            f"{WRAPPER}\n    <wrapping>\nreturn wrapper",
            "def wrapper(a: int, log: Log) -> int:\n    log.add(<digit>)\n    try:\n"
            "        return step(a - <small>, log)\n    finally:\n        log.add(<digit>)\nreturn wrapper",
        ],
    ),
    "factory": (
        "bare",
        "def $self(n: int) -> Callable[[Callable[..., int]], Callable[..., int]]:",
        [
            f"def decorate{STEP}\n    def wrapper(*args: Any, **kwargs: Any) -> int:\n{body}\n"
            "    return wrapper\nreturn decorate"
            for body in (
                "        return step(*args, **kwargs) * 3 + n",
                "        for _ in range(min(n, 2)):\n            try:\n                return step(*args, **kwargs)\n"
                "            except <classes>:\n                continue\n        return -n",
            )
        ],
    ),
    # Its count would outlive a call at module level, so it only decorates nested functions.
    "counter": (
        "bare",
        f"def $self{STEP}",
        [
            f"calls = 0\n{WRAPPER}\n    nonlocal calls\n    calls += 1\n"
            "    return step(*args, **kwargs) {{+ calls ~ if calls < 2 else 0}}\nreturn wrapper"
        ],
    ),
    "generator": (
        "generator",
        "def $self(a: int, log: Log) -> Iterator[int]:",
        [
            "log.add(<digit>)\nyield <value>\nBLOCK\nyield total\nlog.add(<digit>)",
            "for $i in <range>:\n    BLOCK loop $i\n    yield log.add($i % 3)\n{{<risk> ~ }}",
            "<exit>\nyield <value>\n<risk>\nBLOCK",
            "yield from {{<list> ~ <generator>(<arguments>)}}\nBLOCK\nyield total",
            "NOTE (yield from <delegate>(<arguments>))\nBLOCK\nyield total",
            "$it = iter(<list>)\nyield next($it) % 3\nBLOCK\nyield next($it{{, 0 ~ }}) % 3",
        ],
    ),
    "delegate": (
        "bare",
        "def $self(a: int, log: Log) -> Generator[int, None, int]:",
        ["if <test>:\n    yield log.add(<digit>)\nreturn <value>"],
    ),
    "tidy": (
        "generator",
        "def $self(a: int, log: Log) -> Generator[int, None, None]:",
        [
            "try:\n    yield <value>\n    BLOCK\n    yield <digit>\nfinally:\n    log.add(<digit>)",
            "try:\n    for $i in <range>:\n        yield $i % 3\n    <risk>\nfinally:\n    log.add(<digit>)\n    BLOCK",
            "try:\n    yield <digit>\n    <risk>\n    yield <digit>\nexcept <classes>:\n    yield log.add(<digit>)\n"
            "finally:\n    log.add(<digit>)",
            "try:\n    yield from <tidy>(<arguments>)\nfinally:\n    log.add(<digit>)",
        ],
    ),
    # Each yields exactly once, since `contextlib` otherwise fails at a line of its own.
    "context": (
        "context",
        "@contextmanager\ndef $self(a: int, log: Log) -> Iterator[int]:",
        [
            "BLOCK\nyield <value>\nlog.add(<digit>)",
            "log.add(<digit>)\ntry:\n    yield <value>\nfinally:\n    log.add(<digit>)\n    BLOCK",
            "try:\n    yield <value>\nexcept <classes> as $e:\n    log.add(<digit>)\n    BLOCK handler $e\n"
            "{{else ~ finally}}:\n    log.add(<digit>)",
            "with <context>(<arguments>) as $v:\n    yield $v + 1\nlog.add(<digit>)",
        ],
    ),
    "coroutine": (
        "coroutine",
        "async def $self(a: int, log: Log) -> int:",
        [
            "log.add(<digit>)\nBLOCK\n<risk>\nreturn total",
            "try:\n    NOTE await <coroutine>(<arguments>)\n{{except <classes> ~ finally}}:\n    BLOCK\nreturn total",
            "<risk>\n{{await asyncio.sleep(0) ~ }}\nBLOCK\nreturn log.add(<digit>) + total",
        ],
    ),
}
# For each kind of class, its methods after the CONSTRUCTOR.
CLASSES = {
    "Manager": [
        "def __enter__(self) -> int:\n    {{NOTE <digit> ~ NOTE <digit> ~ <risk>}}\n    return <value>\n\n"
        f"def __exit__{EXIT} -> {ending}"
        for ending in (
            "None:\n    <manager_note>",
            "bool | None:\n    <manager_note>\n    return <swallows>",
            "bool | None:\n    <manager_note>\n    return <swallows>",
        )
    ],
    "AsyncManager": [
        "async def __aenter__(self) -> int:\n    NOTE <digit>\n    return <value>\n\n"
        f"async def __aexit__{EXIT} -> bool | None:\n    <manager_note>\n    return <swallows>"
    ],
    "Countdown": [
        'def __iter__(self) -> "$self":\n    {{NOTE <digit> ~ }}\n    return self\n\n'
        "def __next__(self) -> int:\n    if not 0 < self.a < 4:\n        raise StopIteration\n    self.a -= 1\n"
        "    {{NOTE <digit> ~ <risk> ~ }}\n    return self.a"
    ],
    "Account": [
        "def bump(self, n: int) -> int:\n    self.a += n\n    {{NOTE <digit> ~ <risk>}}\n    return self.a % 5\n\n"
        'def emptied(self) -> "$self":\n    return $self(0, self.log)'
    ],
}

# Ways to use the iterator SOURCE.
CONSUMERS = [
    "for $i in SOURCE:\n    NOTE $i\n    BLOCK loop $i",
    "for $i in SOURCE:\n    if <test>:\n        break\n    NOTE $i\nelse:\n    BLOCK",
    "$it = SOURCE\nBLOCK\nNOTE {{sum($it) ~ len(list($it)) ~ next($it, 9)}}\nNOTE {{sum($it) ~ next($it, 8)}}",
    "$it = SOURCE\nNOTE next($it{{, 9 ~ }})\nBLOCK\nNOTE next($it{{, 8 ~ , 8 ~ }})",
    "$it = SOURCE\nfor $i in $it:\n    BLOCK loop $i\n    break\nNOTE {{sum($it) ~ next($it, 9)}}",
    "$it = SOURCE\nfor $i in $it:\n    NOTE $i + next($it, 5)",
    "$it = SOURCE\ntry:\n    NOTE next($it)\n    NOTE next($it)\n"
    "except {{StopIteration ~ (StopIteration, <class>) ~ RuntimeError}}:\n    BLOCK handler\nNOTE next($it, 9)",
    "$it = SOURCE\nwhile True:\n    try:\n        $i = next($it)\n    except StopIteration:\n        break\n"
    "    BLOCK loop $i",
    "$it = SOURCE\nNOTE int({{any($i > 1 for $i in $it) ~ all($it) ~ 1 in $it}})\nNOTE next($it, 9)",
    "try:\n    $x, $y = SOURCE\n    NOTE $x - $y\nexcept {{ValueError ~ Exception}}:\n    BLOCK handler",
]


def consumers(*sources: str) -> list[str]:
    return [consumer.replace("SOURCE", source) for consumer in CONSUMERS for source in sources]


FEATURES = {
    "except": [
        "try:\n    <risk>\n    BLOCK\n<except>\n    BLOCK handler",
        "try:\n    BLOCK\n    <risk>\n<except>\n    BLOCK handler\nelse:\n    BLOCK",
        "try:\n    <risk>\n    BLOCK\nexcept <classes> as $e:\n    BLOCK handler $e\n<except>\n    BLOCK handler",
        "try:\n    NOTE <digit>\n    BLOCK\n    <risk>\nexcept <classes> as $e:\n    BLOCK handler $e",
        "try:\n    <risk>\n    $v = <value>\nexcept <classes>:\n    {{$v = <digit> ~ BLOCK handler}}\nNOTE $v",
    ],
    "finally": [
        "try:\n    <risk>\n    BLOCK\nfinally:\n    BLOCK",
        "try:\n    BLOCK\n    <risk>\n<except>\n    BLOCK handler\nfinally:\n    BLOCK",
        "try:\n    <risk>\n<except>\n    BLOCK handler\nelse:\n    BLOCK\nfinally:\n    BLOCK",
        "try:\n    try:\n        <risk>\n        BLOCK\n    finally:\n        BLOCK\n<except>\n    NOTE <digit>",
    ],
    "jump": [
        "for $i in <range>:\n    try:\n        BLOCK loop $i\n        if $i == <small>:\n"
        "            {{break ~ continue}}\n    finally:\n        BLOCK loop $i\n    NOTE <digit>",
        "for $i in <range>:\n    try:\n        <risk>\n    finally:\n        if $i == <small>:\n"
        "            {{break ~ continue}}\n    BLOCK loop $i",
        "for $i in <range>:\n    try:\n        <risk>\n    <except>\n        {{break ~ continue}}\n"
        "    else:\n        {{break ~ continue ~ BLOCK loop $i}}\n    finally:\n        BLOCK loop $i",
        "for $i in <range>:\n    try:\n        BLOCK loop $i\n        <risk>\n    <except>\n"
        "        {{break ~ continue}}\n    NOTE <digit>\nelse:\n    NOTE <digit>",
        "NOTE <returner>(<arguments>)",
        "try:\n    NOTE <returner>(<arguments>)\n<except>\n    BLOCK handler",
    ],
    "raise": [
        "try:\n    if <test>:\n        raise <fault>(<int>)\n    BLOCK\nexcept <fault> as $e:\n    NOTE $e.code % 4\n"
        "    BLOCK handler $e",
        "try:\n    raise <fault>(<int>) if <test> else Major(<digit>)\nexcept Major as $e:\n    NOTE $e.level % 4\n"
        "except <fault> as $f:\n    BLOCK handler $f",
        "try:\n    <risk>\nexcept <classes> as $e:\n    BLOCK handler $e\n    {{raise ~ raise $e}}",
        "try:\n    try:\n        <risk>\n    except <classes> as $e:\n        BLOCK handler $e\n"
        "        {{raise ~ raise $e}}\n<except>\n    NOTE <digit>",
        "try:\n    try:\n        <risk>\n    except <classes> as $e:\n"
        "        raise <fault>(<digit>) {{from $e ~ from None ~ }}\nexcept <fault> as $f:\n    NOTE $f.code\n"
        "    BLOCK handler $f",
        "try:\n    <risk>\nexcept <classes>:\n    try:\n        <risk>\n    except Exception:\n"
        "        NOTE <digit>\n    raise",
    ],
    "loop": [
        "for $i in <range>:\n    BLOCK loop $i\n    NOTE <digit>",
        "for $i in <range>:\n    BLOCK loop $i\nelse:\n    NOTE <digit>",
        "$n = <var> % 3\nwhile $n > 0:\n    $n -= 1\n    BLOCK loop $n",
    ],
    "callee": ["NOTE <call>", "try:\n    NOTE <call>\n<except>\n    BLOCK handler"],
    "recursion": [
        "NOTE <recursive>(<arguments>)",
        "try:\n    NOTE <recursive>(<arguments>)\n<except>\n    BLOCK handler",
    ],
    "manager": [
        "with <Manager>(<arguments>):\n    <risk>\n    BLOCK",
        "with <Manager>(<arguments>) as $v:\n    BLOCK $v\n    <risk>",
        "with <Manager>(<arguments>), <Manager>(<arguments>) as $v:\n    <risk>\n    NOTE $v",
        "try:\n    with <Manager>(<arguments>):\n        <risk>\n        BLOCK\n<except>\n    NOTE <digit>",
        "for $i in <range>:\n    with <Manager>($i, log):\n        BLOCK loop $i\n        {{break ~ continue}}",
    ],
    "contextmanager": [
        "with <context>(<arguments>) as $v:\n    <risk>\n    BLOCK $v",
        "try:\n    with <context>(<arguments>):\n        BLOCK\n        <risk>\n<except>\n    NOTE <digit>",
        "for $i in <range>:\n    with <context>($i, log):\n        BLOCK loop $i\n        {{break ~ continue}}",
    ],
    "suppress": [
        "with suppress(<class>{{, <class> ~ }}):\n    <risk>\n    BLOCK",
        "with suppress(<class>):\n    BLOCK\n    <risk>\n    NOTE <digit>",
    ],
    "generator": consumers("<generator>(<arguments>)"),
    # CPython closes a suspended generator as soon as the last reference to it goes, and ignores what that raises.
    "cleanup": [
        *consumers("<tidy>(<arguments>)"),
        "for $i in <tidy>(<arguments>):\n    BLOCK loop $i\n    break\nlog.add(<digit>)",
        "NOTE next(<tidy>(<arguments>), 9)\nlog.add(<digit>)",
        "try:\n    for $i in <tidy>(<arguments>):\n        <risk>\n<except>\n    log.add(<digit>)",
        "$it = <tidy>(<arguments>)\n{{NOTE next($it, 9) ~ NOTE next($it, 9) ~ }}\nBLOCK\n$it.close()\n"
        "NOTE next($it, 8)",
    ],
    "iter": [
        *consumers("iter(<list>)", "iter(range(<var> % 4))"),
        "$ys = [<value>]\n$it = iter($ys)\nNOTE {{next($it) ~ sum($it)}}\n$ys.append(<digit>)\nNOTE next($it, 0)",
        "$it = iter(<list>)\n$other = iter($it)\nNOTE next($other, 7)\nBLOCK\nNOTE next($it, 8)",
    ],
    "iterator_class": consumers("<Countdown>(<arguments>)"),
    "generator_expression": [
        *consumers("(log.add($k % 3) for $k in <range>)", "(2 // $k for $k in <range> if $k != <small>)"),
        # The outermost iterable is evaluated at once, and the rest on demand.
        "$n = 2\n$it = ($k + $n for $k in range($n))\n$n = <value>\nBLOCK\nNOTE sum($it)",
        "$it = (total + $k for $k in (1, 2))\nNOTE next($it)\nBLOCK\nNOTE next($it)",
    ],
    "adapter": [
        *consumers("map({{log.add ~ lambda n: 2 // n}}, <range>)", "filter(lambda n: log.add(n % 3) > 0, <range>)"),
        *(
            f"$it = {pairs}\nNOTE next($it, (7, 8))[{{{{0 ~ 1}}}}]\nfor $i, $j in $it:\n    NOTE $i + $j\n"
            "    BLOCK loop $i"
            for pairs in ("enumerate(<list>)", "enumerate(map(log.add, <range>), 1)", "zip(<range>, <list>)")
        ),
        # `zip` takes one item too many from its first argument, if the second is shorter.
        "$it = iter(range(4))\nNOTE len(list(zip({{$it, <range> ~ <range>, $it ~ $it, $it}})))\nNOTE next($it, 9)",
        "$it = iter(<list>)\nfor $i, $j in {{enumerate($it) ~ zip($it, $it)}}:\n    NOTE $j\n    break\nNOTE sum($it)",
    ],
    "closure": [
        "def $g(n: int) -> int:\n    nonlocal total\n    total += <digit>\n    BLOCK closure n\n    return <value>\n"
        "NOTE $g(<int>)\n{{$g(<int>) ~ total += $g(<int>) ~ }}",
        "def $g() -> int:\n    nonlocal total\n    total += <digit>\n    <risk>\n    return total\n"
        "try:\n    $g()\n<except>\n    BLOCK handler",
        "def $g() -> int:\n    total = <digit>\n    BLOCK closure\n    return total\nNOTE $g()",
        "def $g() -> Iterator[int]:\n    nonlocal total\n    total += <digit>\n    yield <value>\n    total *= 2\n"
        "for $i in $g():\n    NOTE $i\n    BLOCK loop $i",
        "$g = <maker>(<arguments>)\n$h = {{$g ~ <maker>(<arguments>)}}\nNOTE $g(<int>)\nBLOCK\nNOTE $h(<int>)",
        "def $g(n: int) -> int:\n    nonlocal total\n    total += <digit>\n    <risk>\n    return n % 3\n"
        "NOTE <apply>($g, <arguments>)",
    ],
    "binding": [
        "$n = <value>\n$g: Callable[[], int] = lambda: $n\nBLOCK\n$n += <digit>\nNOTE $g()",
        "$n = <value>\ndef $g(n: int = $n) -> int:\n    return n * 3 + $n\n$n += <digit>\nNOTE $g({{<small> ~ ~ }})",
        "$gs: list[Callable[..., int]] = [{{lambda $k=$k ~ lambda}}: $k + 1 for $k in range(3)]\nNOTE $gs[<var> % 3]()",
        "$gs: list[Callable[..., int]] = []\nfor $i in <range>:\n    $gs.append({{lambda $i=$i ~ lambda}}: $i % 3)\n"
        "    BLOCK loop $i\nfor $g in $gs:\n    NOTE $g()",
        "def $g(seen: list[int] = []) -> int:\n    seen.append(1)\n    return len(seen)\nNOTE $g()\nBLOCK\nNOTE $g()",
        "def $g() -> int:\n    return $n\nif <test>:\n    $n = <digit>\ntry:\n    NOTE $g()\n"
        "except {{NameError ~ NameError ~ UnboundLocalError}}:\n    BLOCK handler",
    ],
    "function_value": [
        "$o = <Account>(<arguments>)\n$g = $o.bump\n{{$o = $o.emptied() ~ $o.bump(1)}}\nNOTE $g(<small>)\n"
        "BLOCK\nNOTE $o.a % 5",
        "$g: Callable[[int], int] = log.add if <test> else lambda n: n + <digit>\nBLOCK\nNOTE $g(<digit>)",
        "$table: dict[int, Callable[[int], int]] = {0: log.add, 1: lambda n: 2 // n, 2: <Account>(1, log).bump}\n"
        "NOTE $table[<var> % {{3 ~ 3 ~ 4}}](<int>)",
        "$table = {0: <callee>, 1: <callee>}\ntry:\n    NOTE $table[<var>](<arguments>)\n"
        "except {{KeyError ~ (KeyError, <class>)}}:\n    BLOCK handler",
        "$n = <int>\n$g = partial(<callee>, $n)\n$n += 1\nBLOCK\nNOTE $g(log)",
        "$g = partial(<callee>, {{log=log ~ a=1, log=log}})\nBLOCK\nNOTE $g(a=<int>)",
        "NOTE <apply>({{log.add ~ lambda n: 2 // n ~ partial(<callee>, log=log)}}, <arguments>)",
    ],
    "decorator": [
        "NOTE <decorated>(<arguments>)",
        "NOTE <configured>(<arguments>)",
        "try:\n    NOTE <decorated>(<arguments>)\n<except>\n    BLOCK handler",
        "@<counter>\ndef $g(n: int) -> int:\n    return log.add(n % 3)\nNOTE $g(<int>)\nBLOCK\nNOTE $g(n=<int>)",
    ],
    "async": [
        "NOTE await <coroutine>(<arguments>)",
        "try:\n    NOTE await <coroutine>(<arguments>)\n<except>\n    BLOCK handler",
        # Nothing runs until the `await`.
        "$job = <coroutine>(<arguments>)\nlog.add(<digit>)\nBLOCK\nNOTE await $job",
        "async def $g() -> int:\n    nonlocal total\n    total += <digit>\n    return <value>\nNOTE await $g()\nBLOCK",
        "async with <AsyncManager>(<arguments>) as $v:\n    <risk>\n    BLOCK $v",
    ],
}
