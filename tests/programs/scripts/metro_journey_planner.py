"""Quickest journeys on a metro map, with a penalty for changing lines."""

import heapq
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

CHANGE_MINUTES = 4
LINES: Dict[str, str] = {
    "Red": "Airport 7 Foundry 3 Central 2 Museum 3 Stadium 5 Lakeside",
    "Blue": "Harbour 4 Market 2 Central 3 College 4 Observatory",
    "Ring": "Market 5 Foundry 6 College 4 Stadium 6 Market",
    "Shuttle": "Observatory 9 Summit",
}


class Hop(NamedTuple):
    line: str
    start: str
    end: str
    minutes: int


@dataclass(order=True)
class Route:
    minutes: int
    station: str
    hops: Tuple[Hop, ...] = field(default=(), compare=False)

    @property
    def line(self) -> Optional[str]:
        return self.hops[-1].line if self.hops else None

    def then(self, hop: Hop) -> "Route":
        penalty = 0 if self.line in (None, hop.line) else CHANGE_MINUTES
        return Route(self.minutes + hop.minutes + penalty, hop.end, (*self.hops, hop))


class NoRoute(LookupError):
    pass


class Network:
    def __init__(self, lines: Dict[str, str]) -> None:
        self.hops: Dict[str, List[Hop]] = defaultdict(list)
        self.closed: Set[str] = set()
        for line, spec in lines.items():
            words = spec.split()
            for (a, b), minutes in zip(pairwise(words[::2]), map(int, words[1::2])):
                self.hops[a].append(Hop(line, a, b, minutes))
                self.hops[b].append(Hop(line, b, a, minutes))

    def __contains__(self, station: str) -> bool:
        return station in self.hops

    @contextmanager
    def engineering_works(self, *lines: str) -> Iterator[None]:
        print("-- closed:", " and ".join(lines))
        self.closed.update(lines)
        try:
            yield
        finally:
            self.closed.difference_update(lines)
            print("-- good service resumes")

    def explore(self, start: str) -> Iterator[Route]:
        """Yields routes from start, quickest first."""
        frontier = [Route(0, start)]
        seen: Set[Tuple[str, Optional[str]]] = set()
        while frontier:
            route = heapq.heappop(frontier)
            if (route.station, route.line) in seen:
                continue
            seen.add((route.station, route.line))
            yield route
            for hop in self.hops[route.station]:
                if hop.line not in self.closed:
                    heapq.heappush(frontier, route.then(hop))

    def quickest(self, start: str, end: str) -> Route:
        for station in (start, end):
            if station not in self:
                raise NoRoute(f"no station called {station}")
        for route in self.explore(start):
            if route.station == end:
                return route
        raise NoRoute(f"{end} cannot be reached from {start}")


def describe(network: Network, start: str, end: str) -> None:
    route = network.quickest(start, end)
    print(f"{start} to {end}: {route.minutes} min")
    for line, group in groupby(route.hops, lambda hop: hop.line):
        first, *rest = group
        last = rest[-1] if rest else first
        print(f"    {line:8}{first.start} -> {last.end} ({len(rest) + 1} stop{'s' if rest else ''})")


def main() -> None:
    network = Network(LINES)
    for trip in [("Airport", "Summit"), ("Harbour", "Lakeside"), ("Museum", "Zoo")]:
        try:
            describe(network, *trip)
        except NoRoute as reason:
            print("sorry,", reason)
    try:
        with network.engineering_works("Blue", "Shuttle"):
            describe(network, "Market", "Museum")
            describe(network, "Airport", "Summit")
    except LookupError as reason:
        print("sorry,", reason)
    near: Dict[str, int] = {}
    for route in takewhile(lambda r: r.minutes <= 7, network.explore("Central")):
        near.setdefault(route.station, route.minutes)
    print("near Central:", near)
    print("interchanges:", sorted(s for s, hops in network.hops.items() if len({h.line for h in hops}) > 1))


if __name__ == "__main__":
    main()
