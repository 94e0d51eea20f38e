"""Writes random classes: a hierarchy with mixins, and dataclasses, an enum and a NamedTuple.

Every member gives an int, and uses only the members listed before it, or its own `super()`, so every call ends.
"""

from dataclasses import dataclass, field
from random import Random

from statements import indent

# Each optional member of the root, and how code uses it. `$` is an object, and `#` an int.
USES = {
    "scale": ["$.scale(#)"],
    "quota": ["$.quota()"],
    "weight": ["$.weight(#)"],
    "level": ["$.level"],
    "late": ["$.late"],
    "__len__": ["len($)", "(1 if $ else 0)"],
    "__bool__": ["(1 if $ else 0)", "int(not $)"],
    "__contains__": ["int(# in $)"],
    "__getitem__": ["$[#]"],
    "cost": ["$.cost(#)"],
    "make": ["$.make(#).rate", "$.make(#).size"],
    "__eq__": ["int($ == $)", "int($ != $)"],
    "__lt__": ["int($ < $)", "int($ > $)"],
    "__add__": ["($ + $).size"],
    "__rmul__": ["(# * $)"],
    "__neg__": ["(-$)"],
}
ALWAYS = ["$.rate", "$.rate", "$.limit", "$.size"]
SIGNATURES = {
    "scale": "@staticmethod\ndef scale(n: int) -> int:",
    "quota": "@classmethod\ndef quota(cls) -> int:",
    "weight": "def weight(self, n: int) -> int:",
    "cost": "def cost(self, n: int) -> int:",
    "__rmul__": "def __rmul__(self, n: int) -> int:",
    "__neg__": "def __neg__(self) -> int:",
}
SUPER_CALLS = {"quota": "super().quota()", "weight": "super().weight(n)", "cost": "super().cost(n)"}


@dataclass
class Kind:
    """A class, with ways to get an int from one of its objects and to change one."""

    name: str
    source: str
    uses: list[str]
    changes: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def constant(self) -> str:
        return self.random.choice("0112233457")

    def fill(self, template: str, objects: list[str], ints: list[str]) -> str:
        def pick(character: str) -> str:
            if character == "#":
                return self.random.choice([*ints, self.constant(), self.constant()])
            return self.random.choice(objects) if character == "$" else character

        return "".join(map(pick, template))

    def expression(self, atoms: list[str]) -> str:
        a, b, c = self.random.choice(atoms), self.random.choice(atoms), self.constant()
        plain = [a, a, c, f"{a} + {c}", f"{a} - {b}", f"{a} * {c}", f"max({a}, {c})", f"{a} if {b} > {c} else {c}"]
        guarded = [f"12 // {a} if {a} != 0 else {c}", f"{b} // max({a}, 1)", f"[3, 0, 5][{a} % 3]"]
        risky = [f"12 // {a}", f"12 // {a} if {b} != 0 else {c}", f"[3, 0, 5][{a} % 4]"]
        return self.random.choice(self.random.choices([plain, guarded, risky], [13, 5, 2])[0])


class Hierarchy(Writer):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.members = [name for name in USES if name == "weight" or self.chance(0.4)]
        self.is_abstract = self.chance(0.3)
        self.shapes: dict[str, type] = {}
        """Empty classes with the same bases, from which CPython tells which orders are allowed."""

    def kinds(self) -> list[Kind]:
        uses = [*ALWAYS, *(use for name in self.members for use in USES[name])]
        changes = ["$.grow(#)", "$.size = #"]
        changes += ["$.level = #"] * ("level" in self.members) + ["$.prepare(#)"] * 2 * ("late" in self.members)
        kinds = [Kind("Base", self.root(), uses, changes)]
        mixins = [self.mixin(f"Mixin{number}") for number in range(self.random.choice((0, 1, 1, 2)))]
        for number in range(self.random.randint(2, 4)):
            name, has_extra = f"Sub{number}", self.chance(0.4)
            source = self.subclass(name, self.bases(name, kinds, mixins), has_extra, is_first=number == 0)
            kinds.append(Kind(name, source, uses + ["$.extra"] * 3 * has_extra, changes))
        return [kinds[0], *mixins, *kinds[1:]]

    def bases(self, name: str, kinds: list[Kind], mixins: list[Kind]) -> list[str]:
        while True:
            bases = self.random.sample(kinds, min(len(kinds), self.random.choice((1, 1, 2))))
            bases += [mixin for mixin in mixins if self.chance(0.4)]
            self.random.shuffle(bases)
            try:
                self.shapes[name] = type(name, tuple(self.shapes[base.name] for base in bases), {})
            except TypeError:
                continue
            return [base.name for base in bases]

    def root(self) -> str:
        self.shapes["Base"] = type("Base", (), {})
        attributes = f"rate = {self.constant()}\nlimit: int = {self.constant()}"
        fields = [f"self.size = {self.random.choice(('n', 'n', 'abs(n)', self.constant()))}"]
        fields += [f"self.items = {self.random.choice(('[n]', '[1, n]', '[n] * n'))}"]
        fields += [f"self._level = {self.constant()}"] * ("level" in self.members)
        if "late" in self.members and self.chance(0.3):
            attributes += f"\nlate = {self.constant()}"
        elif "late" in self.members and self.chance(0.3):
            fields.append(f"if n > {self.constant()}:\n    self.late = n")
        parts = [attributes, method("def __init__(self, n: int) -> None:", *fields), self.grow()]
        for name in self.members:
            if name == "weight" and self.is_abstract:
                parts.append(method("@abstractmethod\n" + SIGNATURES[name], "raise NotImplementedError"))
            else:
                parts.append(self.member(name, has_super=False))
        return class_of("class Base(ABC):" if self.is_abstract else "class Base:", parts)

    def mixin(self, name: str) -> Kind:
        """Some rely on the class that they are mixed into, and so fail alone."""
        self.shapes[name] = type(name, (), {})
        parts = [f"{self.random.choice(('rate', 'limit'))} = {self.constant()}"]
        if self.chance(0.7):
            forms = [self.expression(["n"]), self.expression(["n"]), "super().weight(n) + 1", "self.size + n"]
            parts.append(method(SIGNATURES["weight"], f"return {self.random.choice(forms)}"))
        return Kind(name, class_of(f"class {name}:", parts), [])

    def subclass(self, name: str, bases: list[str], has_extra: bool, is_first: bool) -> str:
        parts = [f"{attribute} = {self.constant()}" for attribute in ("rate", "limit") if self.chance(0.4)]
        if has_extra or self.chance(0.15):
            parent = next(base for base in bases if not base.startswith("Mixin"))
            calls = ["super().__init__(n)", "super().__init__(n + 1)", f"{parent}.__init__(self, n)", "self.size = n"]
            fields = self.random.choices(calls, [5, 2, 2, 1])
            fields += [f"self.extra = {self.expression(['n', 'self.rate'])}"] * has_extra
            parts.append(method("def __init__(self, n: int) -> None:", *fields))
        for member in self.members:
            is_owed = member == "weight" and self.is_abstract and is_first
            if is_owed or self.chance(0.5 if member == "weight" else 0.2):
                parts.append(self.member(member, has_super=not is_owed))
        if self.chance(0.15):
            parts.append(self.grow())
        return class_of(f"class {name}({', '.join(bases)}):", parts or ["pass"])

    def grow(self) -> str:
        changes = ["self.size += n", "self.items.append(n)", "self.items.clear()", "self.rate = n", "self.size = 0"]
        return method("def grow(self, n: int) -> None:", self.random.choice(changes))

    def member(self, name: str, has_super: bool) -> str:
        earlier = [use for other in self.members[: self.members.index(name)] for use in USES[other]]
        own = [self.fill(use, ["self"], []) for use in [*ALWAYS, *earlier]]
        c, pick = self.constant(), self.random.choice
        if name in SIGNATURES:
            atoms = {"scale": ["n"], "quota": ["cls.rate", "cls.limit"], "__neg__": own}.get(name, [*own, "n", "n"])
            atoms = [SUPER_CALLS[name]] if has_super and name in SUPER_CALLS and self.chance(0.6) else atoms
            return method(SIGNATURES[name], f"return {self.expression(atoms)}")
        if name == "level":
            read = pick(["self._level", self.expression(["self._level", *own]), *["super().level + 1"] * has_super])
            stores = ["self._level = n", "self._level = max(n, 1)", "self.size = n"]
            store = pick([*stores, "if n < 1:\n    raise ValueError(n)\nself._level = n"])
            getter = method("@property\ndef level(self) -> int:", f"return {read}")
            return getter + "\n\n" + method("@level.setter\ndef level(self, n: int) -> None:", store)
        if name == "late":
            return method("def prepare(self, n: int) -> None:", f"self.late = {self.expression(['n', 'self.rate'])}")
        signature, results = {
            "__len__": ("(self) -> int", ["len(self.items)", "abs(self.size)", "self.limit", c]),
            "__bool__": ("(self) -> bool", [f"{pick(own)} > {c}", "True", "False"]),
            "__contains__": ("(self, n: int) -> bool", ["n in self.items", f"n < {pick(own)}"]),
            "__getitem__": ("(self, n: int) -> int", ["self.items[n]", "self.items[n % len(self.items)]", pick(own)]),
            "make": ('(cls, n: int) -> "Base"', ["cls(n)", "cls(n + cls.rate)", "cls(n // cls.limit)"]),
            "__eq__": ("(self, other: object) -> bool", ["isinstance(other, Base) and self.size == other.size"]),
            "__lt__": ('(self, other: "Base") -> bool', ["self.size < other.size", "self.rate < other.limit"]),
            "__add__": ('(self, other: "Base") -> "Base"', ["Sub0(self.size + other.size)", "self", "other"]),
        }[name]
        if name == "__eq__" and has_super:
            results = ["self is other", "isinstance(other, Base) and self.rate == other.rate", "False"]
        decorator = "@classmethod\n" if name == "make" else ""
        return method(f"{decorator}def {name}{signature}:", f"return {pick(results)}")


class Values(Writer):
    def kinds(self) -> list[Kind]:
        makers = self.random.sample([self.dataclasses, self.enum, self.named_tuple], self.random.randint(1, 2))
        return [kind for maker in makers for kind in maker()]

    def dataclasses(self) -> list[Kind]:
        options = [option for option in ("frozen", "kw_only", "order") if self.chance(0.4)]
        decorator = f"@dataclass({', '.join(f'{option}=True' for option in options)})".removesuffix("()")
        parts = [f"low: int\nhigh: int = {self.constant()}"]
        uses = ["$.low", "$.high", "$.width(#)", "int($ == $)", *["int($ < $)"] * ("order" in options)]
        checks = [f"if self.high {test} self.low:\n    raise ValueError(self.low)" for test in ("<", "<=")]
        if "frozen" not in options:
            checks += ["self.high = max(self.low, self.high)", f"self.low = {self.expression(['self.low'])}"]
        if self.chance(0.7):
            parts.append(method("def __post_init__(self) -> None:", self.random.choice(checks)))
        atoms = ["self.low", "(self.high - self.low)", "n"]
        parts.append(method("def width(self, n: int) -> int:", f"return {self.expression(atoms)}"))
        changes = ["$.low = #"] * ("frozen" not in options or self.chance(0.3))
        kinds = [Kind("Span", class_of(f"{decorator}\nclass Span:", parts), uses, changes)]
        if self.chance(0.5):
            result = self.expression(["super().width(n)", "self.step"])
            parts = [f"step: int = {self.constant()}", method("def width(self, n: int) -> int:", f"return {result}")]
            kinds.append(Kind("Stride", class_of(f"{decorator}\nclass Stride(Span):", parts), [*uses, "$.step"]))
        return kinds

    def enum(self) -> list[Kind]:
        names = ["IDLE", "SLOW", "FAST", "OFF"][: self.random.randint(2, 4)]
        is_automatic = self.chance(0.3)
        # Two names with one value are one member.
        members = "\n".join(f"{name} = {'auto()' if is_automatic else self.constant()}" for name in names)
        result = self.expression(["self.value", "n", f"int(self is Mode.{names[-1]})"])
        parts = [members, method("def speed(self, n: int) -> int:", f"return {result}")]
        keys = self.random.sample(names, len(names) - self.chance(0.4))
        table = f"\n\n\nPRICES = {{{', '.join(f'Mode.{key}: {self.constant()}' for key in keys)}}}"
        uses = ["$.value", "len($.name)", "$.speed(#)", "PRICES[$]", "PRICES.get($, #)", "int($ is $)", "Mode(#).value"]
        base = self.random.choice(("Enum", "IntEnum"))
        uses += ["($ + #)"] * (base == "IntEnum")
        return [Kind("Mode", class_of(f"class Mode({base}):", parts) + table, uses)]

    def named_tuple(self) -> list[Kind]:
        result = self.expression(["self.row", "self[1]", "n"])
        fields = f"row: int\ncolumn: int = {self.constant()}"
        parts = [fields, method("def offset(self, n: int) -> int:", f"return {result}")]
        uses = ["$.row", "$[1]", "$[-2]", "$.offset(#)", "$._replace(row=#).row", "Cell(#).column", "int($ == $)"]
        return [Kind("Cell", class_of("class Cell(NamedTuple):", parts), [*uses, "len($)"])]


def method(head: str, *body: str) -> str:
    return head + "\n" + indent("\n".join(body))


def class_of(head: str, parts: list[str]) -> str:
    return head + "\n" + indent("\n\n".join(parts))
