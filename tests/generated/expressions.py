"""Random well-typed expressions, in which every checked operation sits behind a guard that is right or nearly right."""

import re
from random import Random

import inputs
from inputs import BOOL, FLOAT, INT, LIST, PAIR, STR

# In a form, `$kind` is a variable, `@kind` a smaller expression and `#word` a constant. A digit after one (`$int1`)
# makes its repeats the same. `[[right ~ wrong ~ wrong]]` is a guard. No form multiplies or concatenates two variables,
# which keeps values small inside loops.
KINDS = {
    "int": INT,
    "float": FLOAT,
    "bool": BOOL,
    "str": STR,
    "optional": inputs.OPTIONAL,
    "pair": PAIR,
    "list": LIST,
    "grid": inputs.GRID,
    "dict": inputs.DICT,
    "set": inputs.SET,
    "box": inputs.BOX,
    "chain": inputs.CHAIN,
}
CONSTANTS = {
    "small": ("-3", "-2", "-1", "0", "1", "2", "3", "5"),
    "divisor": ("-7", "-4", "-3", "-2", "2", "3", "4", "5"),
    "shift": ("0", "1", "2", "5"),
    "mask": ("1", "3", "6", "15", "-2", "-8"),
    "compare": ("<", "<=", "==", "!=", ">", ">="),
    "divide": ("//", "%"),
    "sign": ("+", "-"),
    "text": ("'a'", "'ab'", "','", "' '", "'0'", "'é'"),
    "real": ("0.5", "2.0", "-1.5", "0.1"),
}
FORMS = {
    INT: [
        "(@int #sign @int)",
        "(@int #sign #small)",
        "(@int * #divisor)",
        "(@int // #divisor)",
        "(@int % #divisor)",
        "(@int #divide $int1 if [[$int1 != 0 ~ $int1 >= 0 ~ $int1 != 1]] else #small)",
        "(#divisor #divide (abs(@int) + [[1 ~ 0]]))",
        "divmod(@int, #divisor)[0]",
        "divmod(@int, #divisor)[1]",
        "(@int >> #shift)",
        "(@int << #shift)",
        "(#divisor << $int1 if [[0 ~ -1]] <= $int1 < 4 else 0)",
        "(@int & #mask)",
        "(@int | #mask)",
        "(@int ^ #mask)",
        "(~@int)",
        "(-@int)",
        "abs(@int)",
        "min(@int, @int)",
        "max(@int, #small)",
        "(@int if @bool else @int)",
        "($int or #small)",
        "int(@bool)",
        "(int($float1) if [[-9.0 < $float1 < 9.0 ~ not abs($float1) > 9.0]] else 0)",
        "len(@str)",
        "$str.find(#text)",
        "(ord($str1[$int1]) if 0 <= $int1 [[< ~ <=]] len($str1) else 0)",
        "(ord($str1[-1]) if [[$str1 ~ len($str1) != 1]] else 0)",
        "($optional1 + 1 if [[$optional1 is not None ~ $optional1 != 0]] else 0)",
        "(12 // $optional1 if [[$optional1 ~ $optional1 is not None]] else 0)",
        "$pair[0]",
        "$pair[-1]",
        "len(@list)",
        "($list1[$int1] if 0 <= $int1 [[< ~ <=]] len($list1) else 0)",
        "($list1[$int1] if -len($list1) [[<= ~ - 1 <=]] $int1 < 0 else 1)",
        "($list1[@int % len($list1)] if [[$list1 ~ len($list1) != 1]] else 0)",
        "($list1[-2] if len($list1) [[> ~ >=]] 1 else 0)",
        "(max($list1) if len($list1) [[> ~ >=]] 0 else 0)",
        "sum($list)",
        "len($grid)",
        "($grid1[0][-1] if $grid1 and [[$grid1[0] ~ $grid1[-1] ]] else 0)",
        "len($dict)",
        "$dict.get(@int, #small)",
        "($dict1[$int1] if [[$int1 ~ -$int1]] in $dict1 else 0)",
        "($dict1.get($int1) + 1 if [[$int1 in $dict1 ~ $dict1]] else 0)",
        "len($set)",
        "$box.value",
        "(60 // $box1.value if $box1.value [[> ~ >=]] 0 else 0)",
        "($chain1.next.value if $chain1 is not None and [[$chain1.next is not None ~ $chain1.value > 0]] else 0)",
    ],
    BOOL: [
        "(@int #compare @int)",
        "(@int #compare #small)",
        "($int #compare $int)",
        "(#small <= @int < $int)",
        "(@bool and @bool)",
        "(@bool or @bool)",
        "(not @bool)",
        "($float #compare @float)",
        "($str == @str)",
        "(#text in $str)",
        "$str.startswith(#text)",
        "($optional is None)",
        "($optional == #small)",
        "($pair #compare (#small, @int))",
        "(@int in $list)",
        "all(each #compare #small for each in $list)",
        "any(each #compare $int for each in $list)",
        "(@int in $dict)",
        "(@int not in $set)",
        "($chain is None)",
    ],
    FLOAT: [
        "($float #sign #real)",
        "($float * #real)",
        "(-$float)",
        "abs($float)",
        "(#real / $float1 if [[$float1 != 0.0 ~ $float1 >= 0.0]] else 0.0)",
    ],
    STR: [
        "($str + #text)",
        "$str[#small:]",
        "$str[:$int]",
        "$str[::-1]",
        "$str.strip()",
        "$str.upper()",
        "str($int % 10)",
        "($str if @bool else #text)",
    ],
    LIST: [
        "[@int, #small]",
        "$list[#small:]",
        "$list[:$int]",
        "$list[$int:#small]",
        "$list[::-1]",
        "($list + [@int])",
        "list($list)",
        "[each #sign #small for each in $list]",
        "[each for each in $list if each #compare #small]",
        "$box.items",
    ],
    PAIR: ["(@int, @int)", "divmod(@int, #divisor)"],
}
LEAVES = {INT: "#small", BOOL: "($int #compare #small)", FLOAT: "#real", STR: "#text", LIST: "[#small]", PAIR: "(1, 2)"}
HOLE = re.compile(rf"([$@#])({'|'.join(sorted([*KINDS, *CONSTANTS]))})(\d?)\b")
GUARD = re.compile(r"\[\[(.+?)\]\]")


class Expressions:
    def __init__(self, random: Random, variables: dict[str, str], flaw_rate: float) -> None:
        self.random = random
        self.variables = variables
        self.flaw_rate = flaw_rate

    def of(self, kind: str, depth: int) -> str:
        if depth > 0 and kind in FORMS and self.random.random() < 0.85:
            return self.fill(self.choose(FORMS[kind]), depth - 1)
        names = self.names(kind)
        if names and (kind not in LEAVES or self.random.random() < 0.85):
            return self.random.choice(names)
        return self.fill(LEAVES[kind], 0)

    def names(self, kind: str) -> list[str]:
        return [name for name, other in self.variables.items() if other == kind]

    def choose(self, forms: list[str]) -> str:
        """Picks a form whose variables exist, favouring those that use the function's rarer types."""
        present = set(self.variables.values())
        while True:
            form = self.random.choice(forms)
            needed = {KINDS[word] for sigil, word, _ in HOLE.findall(form) if sigil == "$"}
            if needed <= present and (needed - {INT} or self.random.random() < 0.5):
                return form

    def fill(self, form: str, depth: int) -> str:
        filled: dict[str, str] = {}

        def guard(match: re.Match[str]) -> str:
            right, *wrong = match[1].split(" ~ ")
            return (self.random.choice(wrong) if self.random.random() < self.flaw_rate else right).strip()

        def hole(match: re.Match[str]) -> str:
            sigil, word, number = match.groups()
            if not number or match[0] not in filled:
                if sigil == "#":
                    filled[match[0]] = self.random.choice(CONSTANTS[word])
                elif sigil == "$":
                    filled[match[0]] = self.random.choice(self.names(KINDS[word]))
                else:
                    filled[match[0]] = self.of(KINDS[word], depth)
            return filled[match[0]]

        return HOLE.sub(hole, GUARD.sub(guard, form))
