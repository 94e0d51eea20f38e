"""Generates small projects in which one name is bound, rebound, changed, shadowed and read."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import bindings_forms as forms
from bindings_forms import Kind
from bindings_stories import STORIES
from statements import indent

CHOICE = re.compile(r"<<((?:(?!<<).)*?)>>", re.DOTALL)
MENTION = re.compile(r"[\w$]+")


@dataclass
class Project:
    number: int
    files: dict[str, str]
    """Each path, without its suffix, and the source there."""
    given: str
    """An argument for a parameter named `given`."""

    def __str__(self) -> str:
        return "\n".join(f"# file: {name}.py\n{source}" for name, source in self.files.items())


def generate(seed: int, number: int) -> Project:
    random = Random(f"{seed}/bindings/{number}")
    plan = random.choices([Writer.story, Writer.one_file, Writer.class_attribute, Writer.files], [30, 35, 10, 25])[0]
    while True:
        writer = Writer(random)
        files = {name: writer.finish(source) for name, source in plan(writer).items()}
        project = Project(
            number,
            {name.replace("$", str(number)): source.replace("$", str(number)) for name, source in files.items()},
            writer.choose(writer.kind.good).replace("$", str(number)),
        )
        if all(map(compiles, project.files.values())):
            return project


def compiles(source: str) -> bool:
    """Not every form is allowed in every scope, and CPython knows the rules best."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<generated>", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def fill(template: str, word: str, make: Callable[[], str]) -> str:
    """Puts a fresh block in the place of each line that holds only this word."""
    pattern = rf"^( *){word}$"
    return re.sub(pattern, lambda at: at[1] + make().replace("\n", "\n" + at[1]), template, flags=re.MULTILINE)


def expand(template: str, word: str, make: Callable[[str], str]) -> str:
    """Replaces each `word(argument)`."""
    while (start := template.find(word + "(")) >= 0:
        end, depth = start + len(word) + 1, 1
        while depth:
            depth += {"(": 1, ")": -1}.get(template[end], 0)
            end += 1
        line = template[template.rfind("\n", 0, start) + 1 : start]
        margin = " " * (len(line) - len(line.lstrip()))
        made = make(template[start + len(word) + 1 : end - 1]).replace("\n", "\n" + margin)
        template = template[:start] + made + template[end:]
    return template


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.kind = forms.INT
        self.count = 0
        self.callable: list[str] = []
        """The functions that the file being written can call, to rebind or change something."""

    def chance(self, percent: int) -> bool:
        return self.random.random() * 100 < percent

    def choose(self, template: str) -> str:
        while "<<" in template:
            template = CHOICE.sub(lambda at: self.random.choice(at[1].split(" || ")), template)
        return template

    def pick(self, templates: list[str] | tuple[str, ...]) -> str:
        return self.choose(self.random.choice(templates))

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}$_{self.count}"

    def settle(self, kinds: list[Kind]) -> str:
        """Draws the kind of value, and gives a name for it."""
        kind = self.random.choice(kinds)
        self.kind = replace(kind, annotation=self.choose(kind.annotation), use=self.choose(kind.use))
        return kind.builtin or self.choose("<<LIMIT$ || LIMIT$ || limit$ || _LIMIT$ || _limit$>>")

    def value(self, good: int = 50) -> str:
        return self.choose(self.kind.good if self.chance(good) else self.kind.bad)

    def named(self, template: str, name: str, good: int = 50) -> str:
        owner, _, word = name.rpartition(".")
        template = re.sub(r"\bVALUE\b", lambda _: self.value(good), template)
        return re.sub(
            r"\b(NAME|OWNER|WORD)\b", lambda at: {"NAME": name, "OWNER": owner, "WORD": word}[at[1]], template
        )

    def block(self, body: str, percent: int = 45) -> str:
        while self.chance(percent):
            template = fill(self.pick(forms.BLOCKS), "RISK", lambda: self.choose(forms.RISK))
            body, percent = fill(template, "BODY", lambda body=body: body), 15
        return body

    def first_binding(self, name: str) -> str:
        if self.chance(20):
            return self.block(self.binding(name, 80))
        if self.kind.definitions and self.chance(80):
            return self.block(self.definition(name, 80), 15)
        return self.block(self.named(self.choose("NAME<< ||  || : TYPE || : Final>> = VALUE"), name, 80), 15)

    def definition(self, name: str, good: int) -> str:
        return self.named(self.choose(self.random.choice(self.kind.definitions)[not self.chance(good)]), name)

    def binding(self, name: str, good: int = 35) -> str:
        is_plain = "." not in name
        if is_plain and self.kind.definitions and self.chance(50):
            return self.definition(name, good)
        templates = ["NAME = VALUE"] * 4 + forms.TARGETS + forms.NAMES * is_plain
        return self.named(self.pick(templates + [self.kind.augmented] * bool(self.kind.augmented)), name, good)

    def change(self, name: str) -> str:
        if not self.kind.changes:
            return "pass"
        if self.chance(55):
            return self.named(self.pick(self.kind.changes), name)
        return self.named(self.pick(forms.ALIASES), name) + "\n" + self.named(self.pick(self.kind.changes), "alias")

    def event(self, name: str, is_module: bool = False) -> str:
        """Top-level code that rebinds or changes the name, now or when a function is called."""
        declaration = ""
        if self.kind.changes and self.chance(50):
            body = self.change(name)
        elif self.kind.builtin and "." not in name and self.chance(25):
            body = self.named(self.choose("<<builtins.NAME = VALUE || setattr(builtins, 'NAME', VALUE)>>"), name, 35)
        elif self.chance(20):
            on_owner = forms.REFLECTED_ATTRIBUTES + forms.REFLECTED_MODULES * 2 * is_module
            body = self.named(self.pick(on_owner if "." in name else forms.REFLECTED_GLOBALS), name, 20)
        else:
            body = self.binding(name)
            declaration = f"global {name}\n" * ("." not in name and self.chance(85))
        body = self.block(body)
        if self.chance(45):
            return body
        inside, function = indent(declaration + body), self.fresh("spoil")
        form = self.random.choices(["function", "private", "class", "method", "nested", "lazy"], [10, 2, 2, 2, 1, 1])[0]
        if form == "class":
            return f"class {self.fresh('Scope')}:\n{inside}"
        if form == "method":
            owner, method = self.fresh("Tool"), self.random.choice([function, "__init__"])
            source = f"class {owner}:\n    def {method}(self) -> None:\n{indent(inside)}"
            call = f"{owner}()" + f".{function}()" * (method == function)
        elif form == "nested":
            source = f"def {function}() -> None:\n    def inner() -> None:\n{indent(inside)}\n    inner()"
            call = f"{function}()"
        elif form == "lazy":
            source, call = f"def {function}() -> Iterator[int]:\n{inside}\n    yield 1", f"[*{function}()]"
        else:
            function = "_" * (form == "private") + function
            signature = self.choose("<<() -> None || () -> None || () || (unused=0)>>")
            source, call = f"def {function}{signature}:\n{inside}", f"{function}()"
        self.callable.append(call)
        return source + ("\n" + self.block(call) if self.chance(25) else "")

    def reader(self, name: str, opening: str = "") -> str:
        if opening:
            template = f"def READER() -> int:\n    {opening}\n    return USE(NAME)"
        else:
            template = self.pick(forms.SHADOWING_READERS if "." not in name and self.chance(25) else forms.READERS)
        template = fill(template.replace("READER", self.fresh("read")), "BIND", lambda: self.block(self.binding(name)))
        template = fill(template, "CALL", lambda: self.random.choice(self.callable or ["pass"]))
        return self.block(self.named(template, name), 8)

    def uses(self, name: str, events: int, readers: int, is_module: bool = False) -> list[str]:
        parts = [self.event(name, is_module) for _ in range(events)]
        for _ in range(readers):
            parts.insert(len(parts) if self.chance(70) else self.random.randint(0, len(parts)), self.reader(name))
        return parts

    def one_file(self) -> dict[str, str]:
        name = self.settle(self.random.choices([forms.DATA, forms.DEFINED, forms.BUILTINS], [60, 27, 13])[0])
        first = [] if self.kind.builtin or self.chance(4) else [self.first_binding(name)]
        return {"lib$": "\n".join(first + self.uses(name, self.random.choice([0, 1, 1, 1, 1, 2]), 2))}

    def class_attribute(self) -> dict[str, str]:
        word = self.settle(forms.DATA)
        body = [self.first_binding(word), *[self.block(self.binding(word))] * self.chance(30)]
        reader = f"def {self.fresh('read')}(self) -> int:\n    return USE(self.{word})"
        parts = ["class Thing$:\n" + indent("\n".join([*body, reader]))]
        parts += [self.event(f"Thing$.{word}") for _ in range(self.random.choice([0, 1, 1, 1]))]
        return {"lib$": "\n".join([*parts, self.reader(self.choose(f"Thing$<< || ()>>.{word}"))])}

    def files(self) -> dict[str, str]:
        """One file owns the name. Others reach it, perhaps through a file that exports it again."""
        word = self.settle(self.random.choices([forms.DATA, forms.DEFINED, forms.BUILTINS], [65, 27, 8])[0])
        in_package = self.chance(40)
        folder = "pack$/" * in_package
        own = [] if self.kind.builtin and self.chance(50) else [self.first_binding(word)]
        files = {f"{folder}lib$": "\n".join(own + self.uses(word, self.chance(40), 1))}
        sources = [f"{folder}lib$"]
        if in_package:
            files["pack$/__init__"] = ""
        if self.chance(35):
            relay = "pack$/__init__" if in_package else "relay$"
            files[relay] = self.block(f"from {'.' * in_package}lib$ import {self.choose(f'<<* || {word}>>')}", 20)
            sources.append(relay.removesuffix("/__init__"))
        for stem, events, readers in [("user$", self.chance(30), 1), ("patch$", 1, 0)]:
            if readers or self.chance(60):
                self.callable = []
                opening, name = self.importing(self.random.choice(sources).replace("/", "."), word, in_package)
                if readers and "*" not in opening and self.chance(15):
                    parts = [self.reader(name, opening)]
                else:
                    parts = [self.block(opening, 15), *self.uses(name, events, readers, is_module=True)]
                files[folder + stem] = "\n".join(parts)
        if f"{folder}patch$" in files and self.chance(30):
            lines = [f"import {folder.replace('/', '.')}patch$", files[f"{folder}user$"]]
            files[f"{folder}user$"] = "\n".join(self.random.sample(lines, 2))
        return files

    def importing(self, module: str, word: str, in_package: bool) -> tuple[str, str]:
        """An import, and what the name is called after it."""
        source = module.replace("pack$", ".").replace("..", ".") if in_package and self.chance(50) else module
        ways = [
            (f"import {module}", f"{module}.{word}"),
            (f"import {module} as source$", f"source$.{word}"),
            (f"from {source} import {word}", word),
            (f"from {source} import {word} as RENAMED$", "RENAMED$"),
            (f"from {source} import *", word),
        ]
        if "." in module:
            ways.append((self.choose("from <<. || pack$>> import lib$"), f"lib$.{word}"))
        if self.chance(8):
            return f"source$ = importlib.import_module('{module}')", f"source$.{word}"
        return self.random.choice(ways)

    def story(self) -> dict[str, str]:
        template = self.choose(self.random.choice(STORIES))
        # A dataclass refuses a mutable default, and nothing else needs more than a simple value.
        simple = [kind for kind in forms.DATA if not kind.changes]
        needs_change = "CHANGE" in template
        self.settle([kind for kind in forms.DATA if kind.changes] if needs_change else simple)
        template = re.sub(
            r"^( *)MAYBE (.*)$",
            lambda at: at[1] + self.block(at[2], 60).replace("\n", "\n" + at[1]),
            template,
            flags=re.MULTILINE,
        )
        template = expand(template, "CHANGE", self.change)
        template = self.named(re.sub(r"\bGOOD\b", lambda _: self.value(100), template), "")
        parts = ["lib$", *re.split(r"^# file: (.*)\n", template, flags=re.MULTILINE)]
        return {name: source for name, source in zip(parts[::2], parts[1::2], strict=True) if source}

    def finish(self, source: str) -> str:
        """Fills in what is left of the templates, and adds the helpers and imports that the file mentions."""
        source = self.with_handlers(source) if self.kind.use == "CATCH" else source
        source = expand(source, "USE", lambda name: self.named(self.kind.use, name))
        source = re.sub(r"\bCONDITION\b", lambda _: f"({self.pick(forms.CONDITIONS)})", source)
        source = re.sub(r"\b(if|while) \(([^()\n]*)\):", r"\1 \2:", source)
        source = re.sub(r"\bTYPE\b", self.kind.annotation, source)
        for name, helper in forms.HELPERS.items():
            if name in source:
                source = f"{self.choose(helper)}\n{source}"
        words = set(MENTION.findall(source))
        imports = [f"import {module}" for module in forms.MODULES if module in words and not binds(source, module)]
        for module, names in forms.IMPORTED.items():
            if needed := [name for name in names if name in words]:
                imports.append(f"from {module} import {', '.join(needed)}")
        postponed = ["from __future__ import annotations"] * self.chance(15)
        return "\n".join([*postponed, *imports, source.strip("\n")]) + "\n"

    @staticmethod
    def with_handlers(source: str) -> str:
        """An exception class is used by a statement, and not an expression."""
        handled = r"\1try:\n\1    [1][1]\n\1except \3:\n\1    pass\n\1\g<2>0"
        source = re.sub(r"^( *)(return |yield |result = |)USE\((.*)\)$", handled, source, flags=re.MULTILINE)
        return expand(source, "USE", lambda name: f"1 // issubclass(IndexError, {name})")


def binds(source: str, module: str) -> bool:
    return re.search(rf"\b(import|as) {module}\b", source) is not None
