# The project's own exceptions: fields read in handlers, the order of handlers, raise ... from, and handlers that raise.
"""Filling prescriptions at a pharmacy counter."""


class DispensingError(Exception):
    def __init__(self, drug: str, substitute: str | None = None) -> None:
        super().__init__(drug)
        self.drug = drug
        self.substitute = substitute


class NotStocked(DispensingError):
    pass


class ShortSupply(DispensingError):
    def __init__(self, drug: str, available: int, missing: int) -> None:
        super().__init__(drug)
        self.available = available
        self.missing = missing


class BadDose(ValueError):
    pass


def check_shelf(shelf: dict[str, int], drug: str, tablets: int) -> None:
    if drug not in shelf:
        raise NotStocked(drug, "generic " + drug if drug.istitle() else None)
    if shelf[drug] < tablets:
        raise ShortSupply(drug, shelf[drug], tablets - shelf[drug])


# expect: ok
def back_order_unit_cost(shelf: dict[str, int], drug: str, tablets: int, courier_fee: int) -> int:
    try:
        check_shelf(shelf, drug, tablets)
    except ShortSupply as short:
        return courier_fee // short.missing
    return 0


# expect: abort division-by-zero
# witness: visits_needed({"aspirin": 0}, "aspirin", 28)
def visits_needed(shelf: dict[str, int], drug: str, tablets: int) -> int:
    try:
        check_shelf(shelf, drug, tablets)
    except ShortSupply as short:
        return 1 + short.missing // short.available
    return 1


# expect: ok
def counter_notice(shelf: dict[str, int], drug: str, tablets: int) -> str:
    try:
        check_shelf(shelf, drug, tablets)
    except NotStocked as problem:
        return f"ask for {(problem.substitute or problem.drug).upper()}"
    except DispensingError as problem:
        return f"only {shelf[problem.drug]} left"
    return "ready"


# expect: abort key
# witness: text_message({}, "aspirin", 28)
def text_message(shelf: dict[str, int], drug: str, tablets: int) -> str:
    try:
        check_shelf(shelf, drug, tablets)
    except DispensingError as problem:
        return f"only {shelf[problem.drug]} left"
    except NotStocked:
        return "we do not stock this"
    return "ready"


# expect: abort none
# witness: prescriber_query({}, "aspirin")
def prescriber_query(shelf: dict[str, int], drug: str) -> str:
    try:
        check_shelf(shelf, drug, 1)
    except NotStocked as problem:
        return "may we give " + problem.substitute.upper()
    except ShortSupply:
        return "may we owe the rest"
    return ""


# expect: ok
def parse_dose(written: str) -> tuple[int, str]:
    try:
        amount, unit = written.split()
        return int(amount), unit
    except ValueError as cause:
        raise BadDose(written) from cause


# expect: abort index
# witness: parse_frequency("daily")
def parse_frequency(written: str) -> int:
    words = written.split()
    try:
        return int(words[0])
    except ValueError as cause:
        raise BadDose(f"how many {words[1]}?") from cause


# expect: ok
def label_lines(written: list[str]) -> list[str]:
    lines = []
    for dose in written:
        failure = None
        try:
            amount, unit = parse_dose(dose)
        except ValueError as error:
            failure = error
        else:
            lines.append(f"take {amount} {unit}")
        if failure is not None:
            lines.append(f"check with the doctor: {failure}")
    return lines


# expect: abort unbound
# witness: audit_line("two spoons")
def audit_line(written: str) -> str:
    failure = None
    try:
        parse_dose(written)
    except BadDose as failure:
        print("unreadable:", failure)
    return "accepted" if failure is None else "refused"


# expect: abort key
# witness: strength_in_mg("5 drops", {"g": 1000}, [])
def strength_in_mg(written: str, factors: dict[str, int], incidents: list[str]) -> int:
    try:
        amount, unit = parse_dose(written)
        return amount * factors[unit]
    except Exception:
        incidents.append(written)
        raise
