from enum import Enum, auto


class State(Enum):
    DRAFT = auto()
    REVIEW = auto()
    LIVE = auto()

    def advance(self):
        members = list(State)
        return members[(members.index(self) + 1) % len(members)]


class Unit(Enum):
    METRE = "m"
    METER = "m"
    FOOT = "ft"


for state in State:
    print(state, state.name, state.value, "->", state.advance().name)
print(State(2), State["LIVE"], repr(State.DRAFT), len(State))
print(list(Unit), Unit.METER is Unit.METRE, Unit.FOOT == "ft")
owners = {State.DRAFT: "author", State.REVIEW: "editor"}
print(owners, owners.get(State.LIVE, "nobody"))
for text in ("ft", "yd"):
    try:
        print(f"unit {Unit(text)}")
    except ValueError as err:
        print(err)
try:
    State["GONE"]
except KeyError as err:
    print("no state", err)
