"""The modules of `bindings_stories.py` that rest on a rule of classes, in the same notation."""

CLASSES = """
class Base$:
    limit$<< || : TYPE || : ClassVar[TYPE]>> = VALUE
    def read$(self) -> int:
        return USE(<<self || type(self) || self.__class__ || Base$>>.limit$)
MAYBE class Derived$(Base$): limit$ = VALUE
def call$() -> int:
    return <<Base$ || Derived$>>().read$()
---
class Base$:
    limit$ = GOOD
    @classmethod
    def read$(cls) -> int:
        return USE(cls.limit$)
class Derived$(Base$):
    <<pass || limit$ = GOOD>>
def spoil$() -> None:
    <<Base$ || Derived$>>.limit$ = VALUE
def call$() -> int:
    return USE(<<Base$ || Derived$ || Derived$()>>.limit$)
---
class Thing$:
    limit$ = GOOD
    def spoil$(self) -> None:
        <<self || type(self) || self.__class__ || __class__>>.limit$ = VALUE
    def read$(self) -> int:
        return USE(<<self || Thing$ || Thing$()>>.limit$)
---
class Thing$:
    limit$<< || : TYPE>> = GOOD
    def spoil$(self) -> None:
        CHANGE(self.limit$)
def read$() -> int:
    <<Thing$().spoil$() || pass>>
    return USE(<<Thing$ || Thing$()>>.limit$)
---
class Thing$:
    limit$ = GOOD
    <<@classmethod\\n    def spoil$(cls) || def __init_subclass__(cls)>> -> None:
        <<cls || Thing$>>.limit$ = VALUE
class Derived$(Thing$):
    pass
def read$() -> int:
    return USE(<<Thing$ || Derived$>>.limit$)
---
class Thing$:
    limit$<<: TYPE || : TYPE = VALUE || : TYPE = VALUE>>
    def __init__(self, flag: bool = False) -> None:
        if flag:
            self.limit$ = VALUE
    def spoil$(self) -> None:
        <<pass || self.__dict__.pop('limit$', None) || vars(self).clear()>>
    def read$(self) -> int:
        return USE(self.limit$)
---
class Left$:
    <<pass || limit$ = VALUE>>
class Middle$(Left$):
    <<pass || limit$ = VALUE>>
class Right$(Left$):
    limit$ = VALUE
class Both$(<<Middle$, Right$ || Right$, Middle$>>):
    pass
def read$() -> int:
    return USE(Both$<< || ()>>.limit$)
---
class Base$:
    limit$ = VALUE
class Other$:
    limit$ = VALUE
Parent$ = Base$
MAYBE <<Parent$ || Base$>> = Other$
class Derived$(<<Parent$ || Base$>>):
    pass
MAYBE <<Parent$ || Base$>> = Other$
def read$() -> int:
    return USE(Derived$<< || ()>>.limit$)
---
class Thing$:
    def take$(self) -> TYPE:
        return VALUE
    def other$(self) -> TYPE:
        return VALUE
    MAYBE <<take$ = other$ || del take$ || take$ = lambda self: VALUE || def take$(self) -> TYPE: return VALUE>>
    def read$(self) -> int:
        return USE(self.take$())
---
class Thing$:
    def take$(self) -> TYPE:
        return VALUE
    def spoil$(self) -> None:
        <<self.take$ = lambda: VALUE || Thing$.take$ = lambda self: VALUE || pass>>
    def read$(self) -> int:
        return USE(self.take$())
MAYBE <<Thing$.take$ = lambda self: VALUE || setattr(Thing$, 'take$', lambda self: VALUE) || pass>>
---
class Thing$:
    def __init__(self) -> None:
        self.limit$ = VALUE
def _start$(self: Thing$) -> None:
    self.limit$ = VALUE
MAYBE Thing$.<<__init__ = _start$ || limit$ = property(lambda self: VALUE, lambda self, it: None) || limit$ = VALUE>>
def read$() -> int:
    return USE(Thing$().limit$)
---
class Base$:
    limit$ = VALUE
    def read$(self) -> int:
        return USE(self.limit$)
class Derived$(Base$):
    <<@property || @functools.cached_property>>
    def limit$(self) -> TYPE:
        return VALUE
---
class Base$:
    __limit$ = VALUE
    def read$(self) -> int:
        return USE(self.__limit$)
class Derived$(Base$):
    <<__limit$ || _Base$__limit$ || other$>> = VALUE
    def call$(self) -> int:
        return USE(self.__limit$)
---
<<__limit$ || _Thing$__limit$>> = VALUE
<<__limit$ || _Thing$__limit$>> = VALUE
class Thing$:
    def read$(self) -> int:
        return USE(__limit$)
---
limit$ = VALUE
<<@dataclasses.dataclass\\nclass Thing$ || class Thing$(NamedTuple) || class Thing$>>:
    limit$: TYPE = VALUE
    MAYBE <<limit$: TYPE = VALUE || limit$ = VALUE || pass>>
    other$: TYPE = limit$
MAYBE <<Thing$.limit$ = VALUE || limit$ = VALUE || pass>>
def read$() -> int:
    return USE(Thing$().<<limit$ || other$>>)
---
@dataclasses.dataclass
class Base$:
    limit$: TYPE = VALUE
<<@dataclasses.dataclass || # Not a dataclass of its own.>>
class Derived$(Base$):
    limit$<< || : TYPE>> = VALUE
def read$() -> int:
    return USE(Derived$<< || ()>>.limit$)
---
def _adjust$(cls: <<Any || type>>) -> Any:
    <<cls.limit$ = VALUE || cls = Other$ || pass>>
    return cls
class Other$:
    limit$ = VALUE
@_adjust$
class Thing$:
    limit$ = VALUE
def read$() -> int:
    return USE(Thing$<< || ()>>.limit$)
---
class Meta$(type):
    def __init__(cls, *rest: Any) -> None:
        cls.limit$ = VALUE
class Thing$(metaclass=Meta$):
    limit$ = VALUE
def read$() -> int:
    return USE(Thing$<< || ()>>.limit$)
---
class Thing$:
    limit$ = VALUE
    def <<__getattribute__ || __getattr__>>(self, word: str) -> Any:
        return VALUE
def read$() -> int:
    return USE(Thing$().limit$)
---
class Thing$:
    limit$ = VALUE
    def read$(self) -> int:
        return USE(<<Thing$ || self>>.limit$)
Old$ = Thing$
MAYBE class Thing$<< || (Thing$)>>: limit$ = VALUE
def call$() -> int:
    return <<Old$ || Thing$>>().read$()
---
class Outer$:
    limit$ = VALUE
    class Inner$:
        limit$ = VALUE
    MAYBE <<Inner$.limit$ = VALUE || limit$ = Inner$.limit$>>
def read$() -> int:
    return USE(Outer$<< || .Inner$>>.limit$)
---
class Base$:
    limit$ = GOOD
    def read$(self) -> int:
        return USE(self.limit$)
def call$() -> int:
    <<class Local(Base$): limit$ = VALUE || Local = type('Local', (Base$,), {'limit$': VALUE})>>
    return Local().read$()
---
class Mode$(enum.<<Enum || IntEnum>>):
    ON$ = 1
    MAYBE OFF$ = <<0 || 1 || 2>>
def read$() -> int:
    return 1 // <<Mode$.OFF$.value || (Mode$.OFF$ is not Mode$.ON$) || (len(Mode$) - 1)>>
---
MAYBE <<property = staticmethod || staticmethod = property || classmethod = staticmethod || pass>>
class Thing$:
    @<<property || staticmethod || classmethod>>
    def take$(*rest: Any) -> int:
        return len(rest)
def read$() -> int:
    return 1 // Thing$().take$<< || ()>>
"""
