"""Composes the confirmation of a hotel booking."""
from dataclasses import dataclass
from typing import List, Optional


@dataclass
class Stay:
    guest: str
    nights: int
    rate: int
    coupon: Optional[str] = None
    member: bool = False

    @property
    def discounted(self) -> bool:
        return self.member or bool(self.coupon)


def money(cents: int) -> str:
    return "%d.%02d" % divmod(cents, 100)


# expect: abort unbound
# witness: confirmation(Stay("Noor", 2, 9000, member=True))
def confirmation(stay: Stay) -> List[str]:
    total = stay.nights * stay.rate
    lines = [f"Dear {stay.guest},"]
    if stay.coupon:
        saving = total // 10
        lines.append(f"Coupon {stay.coupon.upper()} accepted.")
    if stay.discounted:
        lines.append(f"You save {money(saving)}.")
        total -= saving
    return [*lines, f"To pay: {money(total)}"]


# expect: ok
def confirmation_fixed(stay: Stay) -> List[str]:
    total = stay.nights * stay.rate
    lines = [f"Dear {stay.guest},"]
    if stay.coupon:
        saving = total // 10
        lines.append(f"Coupon {stay.coupon.upper()} accepted.")
    elif stay.member:
        saving = total // 20
    if stay.discounted:
        lines.append(f"You save {money(saving)}.")
        total -= saving
    return [*lines, f"To pay: {money(total)}"]
