def run(command):
    match command.split():
        case []:
            return "nothing to do"
        case ["quit" | "exit"]:
            return "bye"
        case ["go", ("north" | "south") as direction]:
            return f"walking {direction}"
        case ["wait", turns] if turns.isdigit():
            return f"waiting {int(turns) * 10}s"
        case ["drop", *items, "here"] | ["drop", *items]:
            return f"dropping {items}"
        case [verb, *_]:
            return f"cannot {verb}"


def handle(event):
    match event:
        case {"type": "click", "at": (x, y)}:
            return f"click {x},{y}"
        case {"type": "key", "code": 13 | 10}:
            return "enter"
        case {"type": kind, **extra}:
            return f"{kind} with {extra}"
        case _:
            return "malformed"


for line in ["", "exit", "go south", "go up", "wait 3", "drop key map here", "drop"]:
    print(repr(line), "->", run(line))
for item in [{"type": "click", "at": [3, 4]}, {"type": "key", "code": 13}, {"type": "key", "code": 7}, {}]:
    print(handle(item))
