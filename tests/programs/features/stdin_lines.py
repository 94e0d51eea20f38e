import sys


def main():
    title = input().strip()
    columns = sys.stdin.readline().split()
    print(title.upper(), columns)
    totals = {}
    for number, line in enumerate(sys.stdin, start=3):
        line = line.rstrip("\n")
        if line == "END":
            break
        if not line.strip() or line.startswith("#"):
            continue
        try:
            name, amount = line.split()
            totals[name] = totals.get(name, 0) + int(amount)
        except ValueError as err:
            print(f"line {number}: {err}")
    for name, total in sorted(totals.items()):
        print(f"{name:<8}{total:>5}")
    print("trailer:", repr(sys.stdin.read()))
    try:
        input("more? ")
    except EOFError:
        print("no")


if __name__ == "__main__":
    main()
