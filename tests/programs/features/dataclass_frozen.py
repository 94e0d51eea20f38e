from dataclasses import FrozenInstanceError, astuple, dataclass, replace


@dataclass(frozen=True, slots=True)
class Endpoint:
    host: str
    port: int = 80
    path: tuple[str, ...] = ()

    def child(self, name: str) -> "Endpoint":
        return replace(self, path=self.path + (name,))


def main() -> None:
    base = Endpoint("shop.example")
    secure = replace(base, port=443)
    print(base)
    print(secure.child("cart").child("items"))
    hits = {base: 1, secure: 5}
    hits[Endpoint("shop.example", 80)] += 1
    for endpoint, count in hits.items():
        print(astuple(endpoint), count)
    print(len({base, secure, replace(secure, port=80)}))
    print(replace(base) == base, replace(base) is base)
    try:
        base.port = 8080
    except FrozenInstanceError as err:
        print("frozen:", err)


main()
