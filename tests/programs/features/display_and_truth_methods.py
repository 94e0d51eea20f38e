class Duration:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds

    def __bool__(self) -> bool:
        return self.seconds != 0

    def __int__(self) -> int:
        return self.seconds

    def __repr__(self) -> str:
        return f"Duration(seconds={self.seconds})"

    def __str__(self) -> str:
        return "%d:%02d" % divmod(self.seconds, 60)

    def __format__(self, spec: str) -> str:
        if spec.endswith("m"):
            return format(self.seconds / 60, spec[:-1] + "f") + " min"
        return format(str(self), spec)


def main() -> None:
    lap, zero = Duration(135), Duration(0)
    print(lap, repr(lap), int(lap))
    print([lap, zero], {"best": lap}, (zero,))
    print(f"{lap} {lap!r} {lap:.1m} [{lap:>8}] [{lap!s:<8}]")
    print("{0:.3m} {0!r}".format(lap), format(zero, "*^10"), "%s %r" % (lap, zero))
    print(f"{lap=}")
    print(zero or lap, zero and lap, not zero)
    print(any([zero, lap]), all([zero, lap]), list(filter(None, [zero, lap])))
    while lap:
        lap.seconds -= 45
        print("left", lap if lap else "nothing")


if __name__ == "__main__":
    main()
