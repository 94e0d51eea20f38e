from typing import ClassVar


class Ticket:
    issued: ClassVar[int] = 0
    registry: ClassVar[dict[int, "Ticket"]] = {}
    priority = "normal"

    def __init__(self, title: str) -> None:
        Ticket.issued += 1
        self.number = Ticket.issued
        self.title = title
        self.registry[self.number] = self

    @classmethod
    def reset(cls) -> None:
        cls.issued = 0
        cls.registry.clear()


class Incident(Ticket):
    priority = "high"


first, second, third = Ticket("typo"), Ticket("slow page"), Incident("outage")
print(Ticket.issued, Incident.issued, first.issued)
second.priority = "urgent"
Ticket.priority = "low"
for number, ticket in Ticket.registry.items():
    print(number, ticket.title, ticket.priority)
del second.priority
print(second.priority)
Incident.reset()
print(Ticket.issued, Incident.issued, len(Ticket.registry))
Ticket.reset()
print(Ticket("fresh").number)
