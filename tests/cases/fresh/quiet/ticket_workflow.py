"""The stages that a support ticket goes through."""
import enum


class Stage(enum.Enum):
    NEW = "new"
    TRIAGED = "triaged"
    WAITING = "waiting"
    CLOSED = "closed"


class Urgency(enum.IntEnum):
    LOW = 0
    NORMAL = 1
    HIGH = 2


FOLLOWS: dict[Stage, tuple[Stage, ...]] = {
    Stage.NEW: (Stage.TRIAGED, Stage.CLOSED),
    Stage.TRIAGED: (Stage.WAITING, Stage.CLOSED),
    Stage.WAITING: (Stage.TRIAGED,),
    Stage.CLOSED: (),
}
OWNER = {Stage.NEW: "front desk", Stage.TRIAGED: "engineer", Stage.WAITING: "customer"}
REPLY_HOURS = (72, 24, 4)


# expect: ok
def may_move(old: Stage, new: Stage) -> bool:
    return new in FOLLOWS[old]


# expect: abort index
# witness: usual_next(Stage.CLOSED)
def usual_next(stage: Stage) -> Stage:
    return FOLLOWS[stage][0]


# expect: ok
def waiting_on(stages: list[Stage]) -> set[str]:
    return {OWNER[stage] for stage in stages if stage != Stage.CLOSED}


# expect: abort key
# witness: handover(Stage.NEW, Stage.CLOSED)
def handover(old: Stage, new: Stage) -> str:
    if old == Stage.CLOSED:
        return "reopened"
    return f"from {OWNER[old]} to {OWNER[new]}"


# expect: ok
def replies_per_week(urgency: Urgency) -> int:
    return 168 // REPLY_HOURS[urgency]


# expect: abort value
# witness: escalate(Urgency.HIGH)
def escalate(urgency: Urgency) -> Urgency:
    return Urgency(urgency + 1)
