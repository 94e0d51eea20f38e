"""Routes a smart home's events to handlers that subscribe with decorators."""

import bisect
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps

Handler = Callable[..., None]


class Bus:
    def __init__(self) -> None:
        self.handlers: defaultdict[str, list[tuple[int, Handler]]] = defaultdict(list)
        self.recent: deque[str] = deque(maxlen=4)
        self.muted: set[str] = set()

    def on(self, *topics: str, priority: int = 5) -> Callable[[Handler], Handler]:
        def subscribe(handler: Handler) -> Handler:
            for topic in topics:
                bisect.insort(self.handlers[topic], (priority, handler), key=lambda entry: entry[0])
            return handler

        return subscribe

    def __call__(self, topic: str, **details: object) -> None:
        self.recent.append(topic)
        print(topic, details, *(["(muted)"] if topic in self.muted else []))
        if topic not in self.muted:
            for _, handler in self.handlers[topic]:
                handler(**details)

    @contextmanager
    def muting(self, topic: str) -> Iterator[None]:
        self.muted.add(topic)
        try:
            yield
        finally:
            self.muted.discard(topic)


def every(n: int) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        calls = 0

        @wraps(handler)
        def sometimes(*args: object, **kwargs: object) -> None:
            nonlocal calls
            calls += 1
            if calls % n == 0:
                handler(*args, **kwargs)

        return sometimes

    return decorate


bus = Bus()
lit: dict[str, bool] = {}


@bus.on("motion", "door")
def light_up(room: str, **_: object) -> None:
    if not lit.get(room):
        time.sleep(0.001)  # let the relay settle
        lit[room] = True
        print(f"  light on in the {room}")


@bus.on("motion", priority=9)
@every(2)
def ventilate(room: str) -> None:
    print(f"  fan runs in the {room}")


@bus.on("door", priority=1)
def check_visitor(room: str, who: str = "a stranger") -> None:
    if who not in ("Noor", "Piet"):
        bus("alarm", message=f"{who} in the {room}")


def notify(channel: str, message: str, shout: bool = False) -> None:
    print("  [%s] %s" % (channel, message.upper() if shout else message))


def main() -> None:
    bus.on("alarm")(partial(notify, "phone"))
    bus.on("alarm", priority=0)(partial(notify, "siren", shout=True))
    bus.on("bedtime")(lambda: lit.update(dict.fromkeys(lit, False)))
    motion = partial(bus, "motion")
    bus("door", room="hall", who="Noor")
    for room in ["hall", "kitchen", "kitchen", "bathroom"]:
        motion(room=room)
    bus("bedtime")
    with bus.muting("motion"):
        motion(room="landing")
        bus("door", room="garage")
    print("lights:", lit)
    print("recent:", bus.recent)
    print("on motion:", [handler.__name__ for _, handler in bus.handlers["motion"]])


if __name__ == "__main__":
    main()
