"""The pieces that `bindings_projects.py` puts together: kinds of value, ways to bind a name, and places to do so.

In a template, `NAME` is the name or attribute, `WORD` its last part, `OWNER` what comes before that, `VALUE` a value,
`TYPE` its annotation and `BODY` a block. `<<a || b>>` is one of its parts, and `$` the number of the project, which
keeps the projects of one batch from sharing a name. `USE(x)` fails if `x` holds a bad value, `CONDITION` is a test,
`RISK` a statement that may fail, and `CALL` a call that may rebind or change the name.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    annotation: str
    good: str
    """A value on which `use` returns."""
    bad: str
    """A value of the same type on which it fails."""
    use: str
    """An expression, or `CATCH` for a handler that must catch an `IndexError`."""
    changes: tuple[str, ...] = ()
    """Statements that turn a good value into a bad one in place, and some that only seem to."""
    augmented: str = ""
    definitions: tuple[tuple[str, str], ...] = ()
    """Statements other than assignment that bind the name, each to a good value and to a bad one."""
    builtin: str = ""
    """The name, if it means something before it is bound."""


def both(template: str) -> tuple[str, str]:
    return template.replace("NUMBER", "4"), template.replace("NUMBER", "0")


def builtin(name: str, call: str, result: str, other: str) -> Kind:
    """A builtin, where `call` returns if the name gives `result`, and fails if it gives `other`."""
    function = "def NAME(*rest: object) -> {}:\n    return {}"
    pair = tuple(function.format(type(eval(value)).__name__, value) for value in (result, other))
    good, bad = f"(lambda *rest: {result})", f"(lambda *rest: {other})"
    return Kind("Callable[..., Any]", good, bad, call, definitions=(pair,), builtin=name)


INT = Kind("int", "<<4 || 2 || 1 + 1>>", "0", "<<1 // NAME || 9 % NAME || [1, 2, 3, 4][4 - NAME]>>", (), "NAME *= 0")
LIST = Kind(
    "list[int]",
    "<<[1] || [2]>>",
    "[]",
    "<<NAME[0] || NAME[-1] || 1 // len(NAME) || max(NAME) || 1 // NAME[0]>>",
    (
        "NAME.<<clear() || append(1) || insert(0, 0) || copy().clear() || __init__() || __imul__(0)>>",
        "if NAME:\n    <<NAME.pop() || del NAME[0] || NAME[0] = 0 || NAME[0] *= 0 || heapq.heappop(NAME)>>",
        "<<del NAME[:] || NAME[:] = [] || list.clear(NAME) || getattr(NAME, 'clear')() || empty$(NAME)>>",
        "<<heapq.heappush || bisect.insort>>(NAME, 0)",
        "<<operator.delitem(NAME, slice(None)) || operator.imul(NAME, 0) || list(map(list.clear, [NAME]))>>",
        "wipe = <<NAME.clear || functools.partial(list.clear, NAME) || lambda: NAME.clear()>>\nwipe()",
        "same = NAME\nsame *= 0",
    ),
    "NAME *= 0",
)
DATA = [
    INT,
    INT,
    LIST,
    LIST,
    Kind("str", "'ab'", "''", "<<ord(NAME[0]) || NAME.index('a')>>", (), "NAME *= 0"),
    Kind("bool", "False", "True", "<<(1 // 0 if NAME else 1) || [1][NAME]>>", (), "NAME |= True"),
    Kind("int | None", "3", "None", "<<NAME + 1 || -NAME>>"),
    Kind("tuple[int, ...]", "(1, 2)", "(1,)", "NAME[1]", (), "NAME *= 0"),
    Kind(
        "dict[str, int]",
        "{'a': 1}",
        "{'b': 1}",
        "<<NAME['a'] || 1 // NAME['a']>>",
        ("NAME.<<clear() || pop('a', 0) || update(a=0) || setdefault('b', 0) || get('a')>>", "NAME['a'] = 0"),
        "NAME |= {'a': 0}",
    ),
    Kind(
        "set[int]",
        "{1}",
        "{2}",
        "<<1 // (1 in NAME) || 1 // len(NAME)>>",
        ("NAME.<<clear() || discard(1) || add(3) || difference_update([1])>>", "same = NAME\nsame -= {1}"),
        "NAME -= {1}",
    ),
    Kind(
        "<<list[list[int]] || Sequence[list[int]]>>",
        "<<[[1]] || [[1]] * 2>>",
        "[[]]",
        "NAME[0][0]",
        (
            "<<NAME || list(NAME) || NAME[:] || sorted(NAME) || copy.copy(NAME) || [*NAME]>>[-1].clear()",
            "for row in <<NAME || reversed(NAME) || iter(NAME)>>:\n    row.clear()",
            "for _, row in <<enumerate(NAME) || zip('ab', NAME)>>:\n    row.clear()",
            "<<max(NAME) || next(iter(NAME)) || copy.deepcopy(NAME)[0]>>.clear()",
            "<<[row.clear() for row in NAME] || sorted(NAME, key=lambda row: row.clear() or 0)>>",
            "match NAME:\n    case [row, *_]:\n        row.clear()",
        ),
    ),
    Kind(
        "tuple[list[int], int]",
        "([1], 2)",
        "([], 2)",
        "NAME[0][0]",
        ("NAME[0].clear()", "row, _ = NAME\nrow.clear()", "(NAME + ())[0].clear()"),
    ),
    Kind(
        "dict[str, list[int]]",
        "{'a': [1]}",
        "{'a': []}",
        "NAME['a'][0]",
        (
            "<<NAME['a'] || NAME.get('a', []) || dict(NAME)['a'] || NAME.copy()['a'] || {**NAME}['a']>>.clear()",
            "for <<row in NAME.values() || _, row in NAME.items()>>:\n    row.clear()",
        ),
    ),
    Kind(
        "collections.deque[int]",
        "collections.deque([1])",
        "collections.deque([0])",
        "1 // NAME[0]",
        ("NAME.<<clear() || appendleft(0) || append(0)>>",),
    ),
    Kind(
        "collections.defaultdict[str, int]",
        "collections.defaultdict(int)",
        "collections.defaultdict(int, a=1)",
        "[1][len(NAME)]",
        ("<<NAME['a'] || NAME.get('a') || '%(a)s' % NAME || '{a}'.format_map(NAME)>>",),
    ),
    Kind(
        "Iterator[int]",
        "iter([1])",
        "iter([0])",
        "1 // next(NAME)",
        ("<<list(NAME) || 2 in NAME || sum(NAME)>>", "for _ in NAME:\n    pass"),
    ),
    Kind(
        "Box$",
        "Box$(4)",
        "Box$(0)",
        "1 // NAME.size$",
        (
            "NAME.<<size$ = 0 || size$ *= 0 || shrink$() || __init__(0) || __dict__.update(size$=0)>>",
            "<<setattr(NAME, 'size$', 0) || vars(NAME)['size$'] = 0 || Box$.shrink$(NAME)>>",
            "object.__setattr__(NAME, 'size$', 0)",
        ),
    ),
]
DEFINED = [
    Kind(
        "Callable[[float], int]",
        "<<(lambda x: 4) || math.ceil || four$>>",
        "<<(lambda x: 0) || math.floor || zero$ || int>>",
        "1 // NAME(0.5)",
        definitions=(
            both("def NAME(x: float) -> int:\n    return NUMBER"),
            both("def NAME(x: float) -> int:\n    return 4 // NUMBER"),
            both("@functools.<<cache || lru_cache(None)>>\ndef NAME(x: float) -> int:\n    return NUMBER"),
            both("@always$(NUMBER)\ndef NAME(x: float) -> int:\n    return <<0 || 4>>"),
            ("from math import ceil as NAME", "from math import floor as NAME"),
        ),
    ),
    Kind(
        "type[Wide$]",
        "Wide$",
        "Narrow$",
        "1 // NAME<<.width$ || ().width$ || ().measure$()>>",
        ("NAME.width$ = 0", "setattr(NAME, 'width$', 0)", "NAME.measure$ = lambda self: 0", "NAME().width$ = 0"),
        definitions=(
            both("class NAME:\n    width$ = NUMBER\n    def measure$(self) -> int:\n        return NUMBER"),
            both("class NAME(Wide$):\n    width$<< || : int>> = NUMBER"),
        ),
    ),
    Kind(
        "type[Exception]",
        "<<IndexError || LookupError>>",
        "KeyError",
        "CATCH",
        definitions=(("from builtins import IndexError as NAME", "class NAME(IndexError):\n    pass"),),
    ),
    Kind(
        "Any",
        "cmath",
        "math",
        "int(abs(NAME.sqrt(-1)))",
        definitions=(("import cmath as NAME", "import math as NAME"),),
    ),
]
BUILTINS = [
    builtin("len", "1 // NAME(<<[0] || []>>)", "4", "0"),
    builtin("abs", "1 // NAME(<<-1 || 0>>)", "4", "0"),
    builtin("max", "1 // NAME(<<[1] || []>>)", "4", "0"),
    builtin("int", "1 // NAME(<<'1' || 'x'>>)", "4", "0"),
    builtin("range", "sum([[1, 2][i] for i in NAME(<<2 || 3>>)])", "[0]", "[5]"),
    builtin("sorted", "NAME(<<[1] || []>>)[0]", "[1]", "[]"),
    builtin("list", "NAME(<<'a' || ''>>)[0]", "[1]", "[]"),
    builtin("isinstance", "(1 if NAME(1, <<int || str>>) else 1 // 0)", "True", "False"),
    builtin("print", "[1][NAME(*[]) or 0]", "0", "4"),
    Kind("type[Exception]", "LookupError", "KeyError", "CATCH", builtin="IndexError"),
    Kind("type[Exception]", "LookupError", "ValueError", "CATCH", builtin="KeyError"),
    Kind("type[Exception]", "LookupError", "ValueError", "CATCH", builtin="Exception"),
]

TARGETS = [
    "NAME = VALUE",
    "NAME: TYPE = VALUE",
    "<<NAME, other || (NAME, other) || [NAME, *other]>> = VALUE, 1",
    "<<other = NAME || NAME = other>> = VALUE",
    "for <<NAME in [VALUE] || _, NAME in enumerate([VALUE]) || NAME in [VALUE][:0]>>:\n    pass",
    "with contextlib.nullcontext(VALUE) as NAME:\n    pass",
    "[0 for NAME in [VALUE]]",
    "NAME = VALUE if CONDITION else NAME",
    "del NAME",
    "NAME: TYPE",
]
"""These take a name or an attribute."""
NAMES = [
    "(NAME := VALUE)",
    "<<if || while not>> [NAME := VALUE]:\n    pass",
    "other = CONDITION <<and || or>> (NAME := VALUE)",
    '<<assert [NAME := VALUE] || assert True, (NAME := VALUE) || f"{(NAME := VALUE) is None}">>',
    "other = <<[(NAME := it) for it in [VALUE]] || ((NAME := it) for it in [VALUE])>>",
    "other = <<lambda it=(NAME := VALUE): it || lambda: (NAME := VALUE)>>",
    "def spare$(it: object = (NAME := VALUE)) -> None:\n    pass",
    "match VALUE:\n    case <<NAME || _ as NAME || NAME if CONDITION>>:\n        pass",
    "match <<[VALUE]:\n    case [NAME] || {1: VALUE}:\n    case {1: NAME}>>:\n        pass",
    "try:\n    <<int('x') || int('1')>>\nexcept ValueError as NAME:\n    pass",
]
REFLECTED_GLOBALS = [
    "<<globals() || vars() || locals() || sys.modules[__name__].__dict__>>['WORD'] = VALUE",
    "globals().<<update(WORD=VALUE) || update({'WORD': VALUE}) || pop('WORD', None) || setdefault('WORD', VALUE)>>",
    "space = globals()\nspace['WORD'] = VALUE",
    "for word in ['WORD']:\n    globals()[word] = VALUE",
    "setattr(<<sys.modules[__name__] || importlib.import_module(__name__)>>, 'WORD', VALUE)",
    "sys.modules[__name__].WORD = VALUE",
    "<<four$.__globals__ || sys._getframe().f_globals>>['WORD'] = VALUE",
    "exec('global WORD; WORD = it', globals(), {'it': VALUE})",
]
REFLECTED_ATTRIBUTES = [
    "setattr(OWNER, <<'WORD' || ''.join(['WORD'])>>, VALUE)",
    "delattr(OWNER, 'WORD')",
    "<<owner = OWNER || owner = [OWNER][0] || owner: Any = OWNER>>\nowner.WORD = VALUE",
    "for owner in [OWNER]:\n    owner.WORD = VALUE",
    "<<(lambda it: it)(OWNER) || same$(OWNER)>>.WORD = VALUE",
    "put$(OWNER, 'WORD', VALUE)",
    "store = setattr\nstore(OWNER, 'WORD', VALUE)",
]
REFLECTED_MODULES = ["<<vars(OWNER) || OWNER.__dict__>><<['WORD'] = VALUE || .update(WORD=VALUE)>>"]
ALIASES = [
    "<<alias = NAME || alias: TYPE = NAME || alias: Any = NAME || alias, _ = NAME, 1 || (alias := NAME)>>",
    "alias = <<[NAME][0] || {1: NAME}[1] || NAME or NAME || NAME if CONDITION else VALUE || (lambda: NAME)()>>",
    "alias = <<same$(NAME) || typing.cast(Any, NAME) || copy.copy(NAME) || Holder$(NAME).held$>>",
    "for alias in <<[NAME] || (NAME,)>>:\n    pass",
    "with contextlib.nullcontext(NAME) as alias:\n    pass",
    "match NAME:\n    case alias:\n        pass",
    "pile = []\npile.append(NAME)\nalias = pile.pop()",
]

CONDITIONS = [
    "<<True || False || 0 || 1>>",
    "__name__ <<== || !=>> '__main__'",
    "<< || not >><<TYPE_CHECKING || typing.TYPE_CHECKING>>",
    "sys.version_info <<>= (3, || < (3,>> <<8 || 99>>)",
    "<<sys.platform == 'win32' || sys.platform != 'win32' || os.name == 'posix' || __debug__>>",
    "<< || not >><<os.environ.get('UNSET$') || hasattr(sys, 'frozen') || os.getpid()>>",
    "<< || not >>FLAG$",
    "'a' in <<'ab' || 'b'>>",
]
BLOCKS = [
    "if CONDITION:\n    BODY",
    "if CONDITION:\n    BODY",
    "if CONDITION:\n    pass\n<<else || elif CONDITION>>:\n    BODY",
    "if __name__ == '__main__':\n    BODY",
    "try:\n    BODY\nexcept <<ImportError || Exception>>:\n    pass",
    "try:\n    RISK\n    BODY\nexcept (ImportError, ValueError):\n    pass",
    "try:\n    BODY\n    RISK\nexcept (ImportError, ValueError):\n    pass",
    "try:\n    RISK\nexcept<< || *>> (ImportError, ValueError):\n    BODY",
    "try:\n    RISK\nexcept (ImportError, ValueError):\n    pass\n<<else || finally>>:\n    BODY",
    "for _ in <<range(2) || range(0) || [] || 'a' || os.environ.get('UNSET$', '')>>:\n    BODY",
    "for _ in <<'a' || ''>>:\n    <<break || continue>>\nelse:\n    BODY",
    "for _ in 'a':\n    if CONDITION:\n        <<break || continue>>\n    BODY",
    "while <<True || CONDITION>>:\n    BODY\n    break",
    "while True:\n    try:\n        break\n    <<finally || except ValueError>>:\n        pass\nBODY",
    "with contextlib.suppress(ImportError, ValueError):\n    RISK\n    BODY",
    "with contextlib.nullcontext():\n    BODY",
    "match <<1 || 2 || os.getpid()>>:\n    case 1:\n        BODY",
    "match <<1 || 2 || os.getpid()>>:\n    case 1:\n        pass\n    case _:\n        BODY",
]
RISK = "<<import missing$ || import json || int('x') || int('1') || raise ValueError>>"

READERS = [
    "def READER() -> int:\n    return USE(NAME)",
    "def READER() -> int:\n    return USE(NAME)",
    "def READER(n: int) -> int:\n    if n > 0:\n        return USE(NAME)\n    return 0",
    "def READER() -> object:\n    return NAME",
    "def READER(it: TYPE = NAME) -> int:\n    return USE(it)",
    "def READER() -> int:\n    it = NAME\n    CALL\n    return USE(<<it || NAME>>)",
    "def READER() -> int:\n    try:\n        USE(NAME)\n    except BaseException:\n        return 0\n    CALL\n"
    "    return USE(NAME)",
    "def READER() -> int:\n    for _ in 'ab':\n        USE(NAME)\n        CALL\n    return 0",
    "def READER() -> int:\n    def inner() -> int:\n        return USE(NAME)\n    return inner()",
    "def READER() -> Iterator[int]:\n    yield USE(NAME)",
    "def _inner_READER(it: TYPE) -> int:\n    return USE(it)\ndef READER() -> int:\n    return _inner_READER(NAME)",
    "copy_READER = NAME\ndef READER() -> int:\n    return USE(copy_READER)",
    "ALL_READER = <<[NAME] || (NAME,) || {0: NAME}>>\ndef READER() -> int:\n    return USE(ALL_READER[0])",
    "class Of_READER:\n    <<kept$ || kept$: TYPE>> = NAME\ndef READER() -> int:\n    return USE(Of_READER.kept$)",
    "class Of_READER:\n    def __init__(self) -> None:\n        self.kept$ = NAME\n"
    "    def READER(self) -> int:\n        return USE(self.kept$)",
    "def READER() -> int:\n    class Local:\n        result = USE(NAME)\n    return 0",
]
SHADOWING_READERS = [
    "def READER() -> int:\n    BIND\n    return USE(NAME)",
    "def READER() -> int:\n    result = USE(NAME)\n    BIND\n    return result",
    "def READER() -> int:\n    global NAME\n    BIND\n    return USE(NAME)",
    "def READER(NAME: TYPE = VALUE) -> int:\n    return USE(NAME)",
    "def READER() -> int:\n    return [USE(NAME) for NAME in [<<VALUE || NAME>>]][0]",
    "def READER() -> int:\n    return (lambda NAME=VALUE: USE(NAME))()",
    "def READER() -> int:\n    NAME = VALUE\n    def inner() -> int:\n"
    "        <<global NAME || nonlocal NAME || pass>>\n        return USE(NAME)\n    BIND\n    return inner()",
    "def READER() -> int:\n    NAME = VALUE\n    def inner() -> None:\n"
    "        <<global NAME || nonlocal NAME || pass>>\n        BIND\n    inner()\n    return USE(NAME)",
    "def READER() -> int:\n    NAME = VALUE\n    def middle() -> int:\n        <<global NAME || pass>>\n"
    "        def inner() -> int:\n            return USE(NAME)\n        return inner()\n    return middle()",
    "def READER() -> int:\n    NAME = VALUE\n    class Local:\n        <<global NAME || nonlocal NAME || pass>>\n"
    "        BIND\n    return USE(NAME)",
    "class Of_READER:\n    BIND\n    def READER(self<< || , it: TYPE = NAME>>) -> int:\n        return USE(NAME)",
    "class Of_READER:\n    BIND\n    def READER(self, it: TYPE = NAME) -> int:\n        return USE(it)",
    "class Of_READER:\n    BIND\n    kept$ = <<NAME || [NAME for _ in 'a'][0] || [it for it in [NAME]][0]>>\n"
    "def READER() -> int:\n    return USE(Of_READER.kept$)",
]
"""These need a plain name. `BIND` binds it."""

HELPERS = {
    "Narrow$": "class Narrow$(Wide$):\n    width$ = 0",
    "Wide$": "class Wide$:\n    width$ = 4\n    def measure$(self) -> int:\n        return self.width$",
    "Box$": "class Box$:\n    def __init__(self, n: int) -> None:\n        self.size$ = n\n"
    "    def shrink$(self) -> None:\n        self.size$ = 0",
    "Holder$": "class Holder$:\n    def __init__(self, it: Any) -> None:\n        self.held$ = it",
    "FLAG$": "FLAG$ = <<True || False>>",
    "always$": "def always$(n: int) -> Callable[[Any], Callable[[float], int]]:\n    return lambda _: lambda x: n",
    "empty$": "def empty$(it: <<list[int] || Any || MutableSequence[int]>>) -> None:\n    it.clear()",
    "four$": "def four$(x: float) -> int:\n    return 4",
    "zero$": "def zero$(x: float) -> int:\n    return 0",
    "same$": "def same$(it<<: Any) -> Any || )>>:\n    return it",
    "put$": "def put$(owner: object, word: str, it: object) -> None:\n    setattr(owner, word, it)",
}
"""A file that mentions one of these gets it. Each may mention those after it."""
MODULES = (
    "abc bisect builtins cmath collections contextlib copy dataclasses enum functools heapq importlib math operator os "
    "sys typing"
).split()
IMPORTED = {
    "collections.abc": ["Callable", "Iterator", "MutableSequence", "Sequence"],
    "typing": ["TYPE_CHECKING", "Any", "ClassVar", "Final", "NamedTuple"],
}
