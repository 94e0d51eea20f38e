from enum import Flag, auto
from functools import lru_cache

ROOM = 2


class Access(Flag):
    NONE = 0
    READ = auto()
    WRITE = auto()
    RUN = auto()
    EDIT = READ | WRITE


class Side(Flag):
    LEFT = 1 << 0
    RIGHT = 1 << 1


@lru_cache(maxsize=ROOM)
def widest(granted: Access) -> Access:
    return granted | Access.READ if granted & ~Access.READ else granted


for bits in range(8):
    granted = Access(bits)
    print(
        granted, repr(granted), granted.name, [part.name for part in granted], Access.WRITE in granted, widest(granted)
    )
print(list(Access), len(Access), Access["EDIT"].value, Side.LEFT ^ Side.LEFT, repr(~(Side.LEFT | Side.RIGHT)))
print({Side.LEFT: "port"}.get(~Side.RIGHT), widest.cache_info())
