from typing import NamedTuple


class Stop(NamedTuple):
    km: float
    name: str
    request_only: bool = False

    def distance(self, other: "Stop") -> float:
        return abs(self.km - other.km)


def ends(stops: list[Stop]) -> tuple[Stop, Stop]:
    return min(stops), max(stops)


route = [Stop(12.5, "Mill"), Stop(0.0, "Depot"), Stop(name="Ford", km=7.25, request_only=True)]
for km, name, request_only in sorted(route):
    print(f"{km:6.2f} {name}{'*' if request_only else ''}")
first, last = ends(route)
print(first, first.distance(last))
print(last[1], last[-1], last[:2], len(last))
print(last._replace(km=13.0), last._asdict())
print(first == (0.0, "Depot", False), Stop._fields)
fares = {stop: round(stop.km * 20) for stop in route}
print(fares[Stop(12.5, "Mill")])
