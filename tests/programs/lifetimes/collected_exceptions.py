class FieldError(ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field = field

    def __str__(self) -> str:
        return " ".join(self.args)


def validate(row: dict[str, str]) -> int:
    if not row["name"]:
        raise FieldError("name", "is empty")
    age = int(row["age"])
    if age < 0:
        raise FieldError("age", "is negative")
    return age


rows = [{"name": "Al", "age": "31"}, {"name": ""}, {"name": "Bea"}, {"name": "Cy", "age": "x"}]
rows.append({"name": "Di", "age": "-2"})
errors: list[tuple[int, Exception]] = []
ages: list[int] = []
for number, row in enumerate(rows, start=1):
    try:
        ages.append(validate(row))
    except (KeyError, ValueError) as exc:
        errors.append((number, exc))
print(ages, len(errors))
for number, error in errors:
    print(f"row {number}: {error}")
print([e for _, e in errors if isinstance(e, FieldError)])
try:
    raise errors[-1][1]
except FieldError as exc:
    print("raised again:", exc.field, exc is errors[-1][1])
