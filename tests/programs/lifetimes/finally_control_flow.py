def lookup(table: dict[str, int], key: str) -> int:
    try:
        return table[key]
    except KeyError:
        return -1
    finally:
        table.clear()
        print("cleared after", key)


def best_effort(divisor: int) -> str:
    outcome = "failed"
    try:
        outcome = str(10 // divisor)
    finally:
        return outcome


def scan(values: list[int]) -> None:
    for value in values:
        try:
            try:
                if value < 0:
                    continue
                if value == 0:
                    break
            finally:
                print("inner", value)
            print("kept", value)
        finally:
            print("outer", value)
    else:
        print("no terminator")


print(lookup({"a": 1}, "a"), lookup({"a": 1}, "b"))
print(best_effort(5), best_effort(0))
scan([3, -1, 0, 8])
scan([-2])
