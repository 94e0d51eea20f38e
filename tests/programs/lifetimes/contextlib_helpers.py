from contextlib import ExitStack, contextmanager, suppress
from typing import Iterator

trail: list[str] = []


@contextmanager
def section(name: str) -> Iterator[int]:
    print("  " * len(trail) + f"<{name}>")
    trail.append(name)
    try:
        yield len(trail)
    except ValueError as err:
        print("/".join(trail), "handled", err)
    finally:
        trail.pop()
        print("  " * len(trail) + f"</{name}>")


def main() -> None:
    with section("doc"), section("body") as depth:
        print("depth", depth)
        raise ValueError("bad markup")
    with suppress(KeyError, IndexError), section("lookup"):
        print(trail[5])
    for name in ("skip", "stop", "never"):
        with section(name):
            if name == "skip":
                continue
            break
    with ExitStack() as stack:
        stack.callback(print, "stack unwound")
        print([stack.enter_context(section(name)) for name in "ab"])


main()
