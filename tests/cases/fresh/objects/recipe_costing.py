# Dataclass options: default_factory, init=False, InitVar, ClassVar, frozen, order, slots, eq=False and replace.
"""What a dish costs a restaurant."""

from dataclasses import InitVar, dataclass, field, replace
from typing import ClassVar


@dataclass
class Recipe:
    name: str
    steps: list[str] = field(default_factory=list)
    allergens: list[str] = field(default_factory=lambda: ["none declared"])


# expect: ok
def headline_allergen(name: str) -> str:
    return Recipe(name).allergens[0]


# expect: abort index
# witness: opening_step("soup")
def opening_step(name: str) -> str:
    return Recipe(name).steps[0]


@dataclass
class Batch:
    waste_grams: ClassVar[int] = 50
    grams: InitVar[int]
    usable: int = field(init=False)

    def __post_init__(self, grams: int) -> None:
        self.usable = grams - self.waste_grams


# expect: ok
def cost_per_gram(cents: int, grams: int) -> int:
    return cents // Batch(grams).usable if grams > Batch.waste_grams else cents


# expect: abort division-by-zero
# witness: price_per_gram(100, 50)
def price_per_gram(cents: int, grams: int) -> int:
    return cents // Batch(grams).usable if grams > 0 else cents


@dataclass(frozen=True, slots=True)
class Portion:
    grams: int
    covers: int = 1


# expect: ok
def doubled(portion: Portion) -> Portion:
    return replace(portion, grams=portion.grams * 2)


# expect: abort attribute
# witness: halved(Portion(200))
def halved(portion: Portion) -> Portion:
    portion.grams //= 2
    return portion


# expect: ok
def grams_for_two(portion: Portion) -> int:
    shared = replace(portion, covers=2)
    return shared.grams // shared.covers


# expect: abort division-by-zero
# witness: grams_each(Portion(200, 0))
def grams_each(portion: Portion) -> int:
    larger = replace(portion, grams=portion.grams + 10)
    return larger.grams // larger.covers


@dataclass(order=True)
class Quote:
    cents: int
    supplier: str = field(default="", compare=False)


@dataclass(eq=False)
class Invoice:
    cents: int


# expect: ok
def saving_ratio(old: Quote, new: Quote) -> int:
    return old.cents // (old.cents - new.cents) if new < old else 0


# expect: abort division-by-zero
# witness: rise_ratio(Quote(5, "a"), Quote(5, "b"))
def rise_ratio(old: Quote, new: Quote) -> int:
    return old.cents // (new.cents - old.cents) if new >= old else 0


# expect: ok
def quote_gap(first: Quote, second: Quote) -> int:
    return 0 if first == second else 100 // (first.cents - second.cents)


# expect: abort division-by-zero
# witness: invoice_gap(Invoice(5), Invoice(5))
def invoice_gap(first: Invoice, second: Invoice) -> int:
    return 0 if first == second else 100 // (first.cents - second.cents)
