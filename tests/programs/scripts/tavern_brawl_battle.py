# turn-based fight for my RPG, used to check the classes are roughly balanced
import copy
import random
from collections import Counter


def roll(dice):
    count, _, rest = dice.partition("d")
    sides, _, bonus = rest.partition("+")
    return sum(random.randint(1, int(sides)) for _ in range(int(count))) + int(bonus or 0)


class Fighter:
    max_hp = 24
    armour = 11
    damage = "1d8"
    speed = 5

    def __init__(self, name, **overrides):
        self.name = name
        for key, value in overrides.items():
            setattr(self, key, value)
        self._hp = self.max_hp
        self.effects = []

    @property
    def hp(self):
        return self._hp

    @hp.setter
    def hp(self, value):
        self._hp = max(0, min(self.max_hp, value))

    def __bool__(self):
        return self.hp > 0

    def __repr__(self):
        return f"<{type(self).__name__} {self.name} {self.hp}/{self.max_hp}>"

    def on_hit(self, target):
        return ""

    def act(self, friends, foes):
        target = min(foes, key=lambda f: f.hp)
        if roll("1d20") < target.armour:
            return f"{self.name} misses {target.name}"
        amount = roll(self.damage)
        target.hp -= amount
        return f"{self.name} hits {target.name} for {amount}" + self.on_hit(target)


def poison(victim, turns):
    for left in reversed(range(turns)):
        victim.hp -= 2
        yield f"{victim.name} suffers from poison ({left} more)"


class Venomous:
    def on_hit(self, target):
        if target.effects:
            return ""
        target.effects.append(poison(target, 3))
        return " and poisons them"


class Rogue(Venomous, Fighter):
    max_hp = 18
    damage = "2d4"
    speed = 9


class Knight(Fighter):
    max_hp = 30
    armour = 14
    speed = 3


class Cleric(Fighter):
    damage = "1d6"
    prayers = 2

    def act(self, friends, foes):
        hurt = [f for f in friends if f.hp * 2 < f.max_hp]
        if not (hurt and self.prayers):
            return super().act(friends, foes)
        self.prayers -= 1
        patient = hurt[0]
        patient.hp += roll("2d4+2")
        patient.effects = []
        return f"{self.name} heals {patient!r}"


def battle(left, right, log=lambda *args: None):
    order = sorted(left + right, key=lambda f: (-f.speed, f.name))
    turn = 0
    while any(left) and any(right):
        turn += 1
        for fighter in filter(None, order):
            for effect in list(fighter.effects):
                try:
                    log(turn, next(effect))
                except StopIteration:
                    fighter.effects.remove(effect)
            friends, foes = (left, right) if fighter in left else (right, left)
            if fighter and any(foes):
                log(turn, fighter.act([f for f in friends if f], [f for f in foes if f]))
    return ("heroes" if any(left) else "locals"), turn


def commentary(turn, text):
    if turn <= 4:
        print("[%d] %s" % (turn, text))


random.seed(1234)
heroes = [Knight("Aldous"), Rogue("Wren"), Cleric("Mabel", prayers=3)]
regulars = [Fighter("Big Tom", max_hp=40, damage="1d10+1"), Rogue("Weasel", armour=12), Fighter("Cook")]

a, b = copy.deepcopy(heroes), copy.deepcopy(regulars)
print("%s win in %d turns" % battle(a, b, log=commentary))
print(a, b, sep="\n")

results = Counter()
survivals = Counter()
for _ in range(40):
    a, b = copy.deepcopy((heroes, regulars))
    winner, _ = battle(a, b)
    results[winner] += 1
    survivals.update(f.name for f in a + b if f)
print(results)
for name, n in survivals.most_common():
    print(name.ljust(8), "#" * n, f"{n / 40:.0%}")
