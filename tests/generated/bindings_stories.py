"""Whole modules for `bindings_projects.py`, where a name's meaning rests on a rule of classes, defaults or imports.

Beside the notation of `bindings_forms.py`: `VALUE` is drawn afresh each time and `GOOD` is a good one, a line that
starts with `MAYBE` may be put in a block, `CHANGE(x)` changes `x` in place, and `# file: name` starts another file.
"""

from bindings_classes import CLASSES

DEFAULTS = """
def read$(it: TYPE = <<VALUE || None || VALUE>>) -> int:
    return USE(it)
def call$() -> int:
    return read$(<< || GOOD>>)
---
def read$(<< || *, >>it: TYPE = GOOD) -> int:
    result = USE(it)
    CHANGE(it)
    return result
def call$() -> int:
    <<read$() || pass>>
    return read$()
---
def _take$(it: TYPE = GOOD) -> TYPE:
    return it
def spoil$() -> None:
    CHANGE(_take$())
def read$() -> int:
    return USE(_take$())
---
LIMIT$ = VALUE
def _take$(it: TYPE = LIMIT$) -> TYPE:
    return it
MAYBE LIMIT$ = VALUE
def read$() -> int:
    return USE(_take$())
---
LIMIT$ = GOOD
def spoil$(it: TYPE = LIMIT$) -> None:
    CHANGE(it)
def read$() -> int:
    return USE(LIMIT$)
---
def _take$(it: TYPE = VALUE, *, other: TYPE = VALUE) -> TYPE:
    return <<it || other>>
MAYBE _take$.<<__defaults__ = (VALUE,) || __kwdefaults__ = {'other': VALUE}>>
def read$() -> int:
    return USE(_take$())
---
def _take$(it: int = <<'a' || 0.5 || () || True || ... || None>>) -> int:
    return <<it + 1 || [1, 2][it] || it.bit_length() || it & 1>>
def read$(it: <<int || str || list[int]>> = <<'' || 0.5 || () || None>>) -> object:
    return <<it + it || it * 2 || [] + [it][:0] || it.__class__>>
def call$() -> int:
    return _take$(<< || 1>>)
---
class Thing$:
    def __init__(self, it: TYPE = <<GOOD || GOOD || None>>) -> None:
        self.kept$ = it
    def spoil$(self) -> None:
        CHANGE(self.kept$)
def read$() -> int:
    return USE(Thing$().kept$)
---
LIMIT$: <<TYPE || Final || Final[TYPE]>> = GOOD
def read$(given: TYPE) -> int:
    CHANGE(given)
    return USE(LIMIT$)
---
LIMIT$ = GOOD
def read$(given: TYPE) -> int:
    return 1 // (given is not LIMIT$)
---
LIMIT$ = GOOD
def _work$(it: TYPE) -> None:
    CHANGE(it)
def spoil$() -> None:
    _work$(<<LIMIT$ || it=LIMIT$ || *[LIMIT$] || **{'it': LIMIT$} || GOOD>>)
def read$() -> int:
    return USE(LIMIT$)
---
<<FIRST$ = SECOND$ = GOOD || FIRST$ = GOOD; SECOND$ = FIRST$ || SECOND$ = GOOD; FIRST$ = [SECOND$][0]>>
def spoil$() -> None:
    CHANGE(FIRST$)
def read$() -> int:
    <<spoil$() || pass>>
    return USE(SECOND$)
---
def read$() -> int:
    takers = [lambda <<_=0 || it=it>>: it for it in [VALUE, VALUE]]
    return USE(takers[0]())
---
def _make$() -> Callable[[], TYPE]:
    kept = GOOD
    def take() -> TYPE:
        nonlocal kept
        old, kept = kept, VALUE
        return old
    return take
take$ = _make$()
def read$() -> int:
    return USE(take$())
---
@functools.<<cache || lru_cache(None)>>
def _take$() -> TYPE:
    return GOOD
def spoil$() -> None:
    CHANGE(_take$())
def read$() -> int:
    return USE(_take$())
"""

MODULES = """
def read$(n: int) -> int:
    return <<n || 1 // n>>
def other$(n: int) -> int:
    return <<n || 1 // n>>
MAYBE <<read$ = other$ || read$, other$ = other$, read$ || del read$ || def read$(n: int) -> int: return 1 // (n - 1)>>
def call$() -> int:
    return read$(<<0 || 1>>)
---
if CONDITION:
    def read$() -> int:
        return USE(VALUE)
else:
    def read$() -> int:
        return USE(VALUE)
def call$() -> int:
    return read$()
---
def _take$() -> TYPE:
    return VALUE
LIMIT$ = _take$()
def _take$() -> TYPE:
    return VALUE
def read$() -> int:
    return USE(<<LIMIT$ || _take$()>>)
---
def _work$(it: TYPE) -> int:
    return USE(it)
def read$() -> int:
    return _work$(GOOD)
MAYBE <<work$ = _work$ || TABLE$ = {1: _work$} || pass>>
def call$() -> int:
    return <<work$ || TABLE$[1] || globals()['_work$']>>(VALUE)
---
HOOKS$: list[Callable[[], int]] = []
def _register$(hook: Callable[[], int]) -> Callable[[], int]:
    HOOKS$.append(hook)
    return hook
@_register$
def first$() -> int:
    return 1
def read$() -> int:
    return <<1 // len(HOOKS$) || [1][len(HOOKS$)]>>
---
<<TYPE_CHECKING = True || TYPE_CHECKING = False || __name__ = 'other' || __name__ = '__main__'>>
LIMIT$ = VALUE
if <<TYPE_CHECKING || __name__ == '__main__'>>:
    LIMIT$ = VALUE
def read$() -> int:
    return USE(LIMIT$)
---
MAYBE <<import math || import cmath as math || from os import path as math>>
def read$() -> object:
    return math.<<pi || sqrt(4) || sqrt(-1) || floor(0.5)>>
---
MAYBE <<math.pi = 0.0 || math.ceil = math.floor || del math.pi || setattr(math, 'pi', 0.0)>>
def spoil$() -> None:
    <<math.pi = 0.0 || math.ceil = math.floor || pass>>
def read$() -> float:
    return 1 / math.<<pi || ceil(0.5)>>
---
<<e = 0 || def ceil(x: float) -> int: return 0 || pass>>
MAYBE from <<math || cmath || operator || os>> import *
<<e = 0 || def ceil(x: float) -> int: return 0 || pass || pass>>
def read$() -> float:
    return 1 / <<e || ceil(0.5) || pow(2, 2, 7) || (e - 2.718281828459045)>>
---
LIMIT$ = VALUE
<<__all__ = ['LIMIT$'] || __all__ = [] || __all__ = []; __all__ += ['LIMIT$'] || _LIMIT$ = VALUE>>
MAYBE <<__all__ = ['LIMIT$'] || __all__ = [] || pass>>
# file: user$
LIMIT$ = _LIMIT$ = VALUE
MAYBE from lib$ import *
def read$() -> int:
    return USE(<<LIMIT$ || _LIMIT$>>)
---
LIMIT$ = VALUE
# file: other$
LIMIT$ = VALUE
# file: user$
<<from lib$ import LIMIT$ || from lib$ import *>>
MAYBE <<from other$ import LIMIT$ || from other$ import *>>
def read$() -> int:
    return USE(LIMIT$)
---
LIMIT$ = VALUE
# file: other$
LIMIT$ = VALUE
# file: user$
try:
    import <<lib$ || missing$>> as source$
except ImportError:
    import other$ as source$
MAYBE <<import other$ as source$ || pass>>
def read$() -> int:
    return USE(source$.LIMIT$)
---
LIMIT$ = VALUE
import user$
LIMIT$ = VALUE
# file: user$
<<from lib$ import LIMIT$ || from lib$ import * || import lib$; LIMIT$ = lib$.LIMIT$>>
def read$() -> int:
    return USE(LIMIT$)
---
MAYBE LIMIT$ = VALUE
def __getattr__(word: str) -> Any:
    if word != 'LIMIT$':
        raise AttributeError(word)
    return VALUE
# file: user$
import lib$
def read$() -> int:
    return USE(lib$.LIMIT$)
---
def _work$(it: TYPE) -> int:
    return USE(it)
def read$() -> int:
    return _work$(GOOD)
# file: user$
<<from lib$ import _work$ as work$ || import lib$; work$ = lib$._work$>>
def call$() -> int:
    return work$(VALUE)
---
class Base$:
    limit$ = GOOD
    def read$(self) -> int:
        return USE(self.limit$)
# file: user$
<<from lib$ import Base$ as Parent$ || import lib$; Parent$ = lib$.Base$ || from lib$ import *; Parent$ = Base$>>
MAYBE class Derived$(Parent$): limit$ = VALUE
---
# file: pack$/__init__
<<part$ = VALUE || from .part$ import part$>>
MAYBE <<from .part$ import other$ || part$ = VALUE || pass>>
def spoil$() -> None:
    <<import pack$.part$ || pass>>
def read$() -> int:
    return USE(part$)
# file: pack$/part$
part$ = other$ = VALUE
---
# file: pack$/__init__
MAYBE <<from . import part$ || pass>>
# file: pack$/part$
LIMIT$ = VALUE
# file: user$
import <<pack$ || pack$.part$>>
def read$() -> int:
    return USE(pack$.part$.LIMIT$)
"""

STORIES = [story.strip().replace("\\n", "\n") for group in (DEFAULTS, CLASSES, MODULES) for story in group.split("---")]
