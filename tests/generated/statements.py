"""Random blocks of statements that always terminate. What they compute is gathered in the local `total`."""

import textwrap

from expressions import Expressions
from inputs import BOOL, BOX, DICT, FLOAT, INT, LIST, MUTABLE, PAIR, STR

# Forms are written as in `expressions.py`.
SIMPLE = [
    "total += @int",
    "total -= @int",
    "total = total * 2 + @int",
    "total = (total + @int) % #divisor",
    "assert [[-4 < ~ -3 <]] @int % -4 <= 0",
    "assert @int % 3 [[<= ~ <]] 2",
    "total, $int1 = $int1, total",
    "if 0 <= $int1 [[< ~ <=]] len($list1):\n    $list1[$int1] = @int",
    "if $list1:\n    $list1[-1] = @int\n    total += $list2[0] if [[$list2 ~ $list1]] else 0",
    "if $list1:\n    total += $list1.pop()",
    "if $list1 and $list2:\n    $list1.pop()\n    total += $list2[-1] if [[$list2 ~ True]] else 0",
    "if len($list1) [[> ~ >=]] 1:\n    del $list1[1]",
    "if len($list1) [[== ~ >=]] 2:\n    first, second = $list1\n    total += first - second",
    "$list.reverse()",
    "$list.clear()",
    "if $grid1 and [[$grid1[-1] ~ $grid1[0] ]]:\n    $grid1[-1][0] = @int",
    "if $grid1:\n    $grid1[0].clear()",
    "$dict[@int] = @int",
    "$dict1[$int1] = #small\ntotal += $dict1[ [[$int1 ~ $int1 + 1]] ]",
    "total += $dict.pop(@int, 0)",
    "if $int1 in [[$dict1 ~ $dict2]]:\n    del $dict1[$int1]",
    "$set.add(@int)",
    "$set.discard(@int)",
    "if [[$int1 in $set1 ~ $set1]]:\n    $set1.remove($int1)",
    "$box.value = @int",
    "$box1.value += #small\ntotal += $box2.value",
    "$box1.value = 2\n$box2.value = [[1 ~ 0]]\ntotal += 8 // $box1.value",
]
GROWING = [
    "$list.append(@int)",
    "$list1.append(@int)\ntotal += $list1[ [[-1 ~ 1]] ]",
    "$list.insert(#small, @int)",
    "$box.items.append(@int)",
    "$grid.append($list)",
]
LOOPS_OVER_CONTAINERS = [
    "for ITEM in $list:",
    "for ITEM in range(len($list)):",
    "for _, ITEM in enumerate($list):",
    "for ITEM in list($dict):",
    "for ITEM in range(3):",
]
COUNTED_LOOPS = ["for ITEM in range(min($int, 3)):", "for ITEM in range(2, -2, -2):", "for ITEM in range(2):"]


class Statements:
    def __init__(self, expressions: Expressions, calls: list[str]) -> None:
        self.expressions = expressions
        self.random = expressions.random
        self.calls = calls
        self.locals_made = 0
        self.in_loop = False
        self.may_grow = True

    def block(self, length: int, depth: int) -> str:
        # A name leaves the scope with its block, so that nothing reads it unassigned.
        outer = dict(self.expressions.variables)
        text = "\n".join(self.statement(depth) for _ in range(length))
        self.expressions.variables = outer
        return text

    def statement(self, depth: int) -> str:
        roll = self.random.random()
        if roll < 0.15 and depth > 0:
            return self.branch(depth - 1)
        if roll < 0.28 and depth > 0 and not self.in_loop:
            return self.loop(depth - 1)
        if 0.28 <= roll < 0.42:
            return self.definition()
        forms = SIMPLE + GROWING if self.may_grow else SIMPLE
        if self.calls and self.may_grow and roll > 0.7:
            forms = self.calls
        return self.expressions.fill(self.expressions.choose(forms), self.random.choice((0, 1, 1, 2)))

    def definition(self) -> str:
        present = self.expressions.variables.values()
        kind = self.random.choice([INT, BOOL, *(k for k in present if k in (FLOAT, STR, PAIR, LIST, DICT, BOX))])
        is_alias = kind in MUTABLE and self.random.random() < 0.5
        value = self.expressions.of(kind, 0 if is_alias else 1)
        name = self.fresh("v")
        self.expressions.variables[name] = kind
        return f"{name} = {value}"

    def branch(self, depth: int) -> str:
        text = f"if {self.expressions.of(BOOL, 1)}:\n{indent(self.block(self.random.randint(1, 2), depth))}"
        return f"{text}\nelse:\n{indent(self.block(1, depth))}" if self.random.random() < 0.4 else text

    def loop(self, depth: int) -> str:
        item, roll = self.fresh("i"), self.random.random()
        if roll < 0.25:
            # The counter is out of the body's reach, and steps before any `continue`.
            counter = self.fresh("n")
            head = f"{counter} = min($int, 3)\nwhile {counter} > 0:\n    {counter} -= 1\n    ITEM = {counter}"
        else:
            head = self.expressions.choose(COUNTED_LOOPS if roll < 0.55 else LOOPS_OVER_CONTAINERS)
        text = self.expressions.fill(head, 0).replace("ITEM", item)
        # Any list may alias the one being walked, so none grows meanwhile.
        self.in_loop, self.may_grow = True, roll < 0.55
        self.expressions.variables[item] = INT
        if self.random.random() < 0.5:
            jump = self.random.choice(("break", "continue"))
            text += "\n" + indent(self.expressions.fill(f"if {item} #compare @int:\n    {jump}", 0))
        text += "\n" + indent(self.block(self.random.randint(1, 2), depth))
        del self.expressions.variables[item]
        self.may_grow = True
        if self.random.random() < 0.3:
            text += f"\nelse:\n{indent(self.block(1, 0))}"
        self.in_loop = False
        return text

    def fresh(self, stem: str) -> str:
        self.locals_made += 1
        return f"{stem}{self.locals_made}"


def indent(text: str) -> str:
    return textwrap.indent(text, "    ")
