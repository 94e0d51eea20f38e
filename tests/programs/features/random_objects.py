from random import Random


class Die:
    def __init__(self, sides: int, rng: Random | None = None) -> None:
        self.sides = sides
        self.rng = rng or Random(0)

    def roll(self, times: int) -> list[int]:
        return [self.rng.randint(1, self.sides) for _ in range(times)]


def estimate_pi(rng: Random, darts: int) -> float:
    hits = sum(rng.random() ** 2 + rng.random() ** 2 < 1 for _ in range(darts))
    return 4 * hits / darts


def main() -> None:
    shared = Random(42)
    for die in (Die(6, shared), Die(6, shared), Die(6, Random(42)), Die(20)):
        print(die.sides, die.roll(6))
    print([estimate_pi(Random(seed), 2000) for seed in range(3)])
    state = shared.getstate()
    draw = shared.sample("abcdefgh", 3)
    shared.setstate(state)
    print(draw, draw == shared.sample("abcdefgh", 3))
    shared.seed(2**40 + 1)
    order = list(range(8))
    shared.shuffle(order)
    print(order, shared.choices(order, cum_weights=range(1, 9), k=3))


if __name__ == "__main__":
    main()
