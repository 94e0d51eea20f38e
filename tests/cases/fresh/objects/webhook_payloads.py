# Any and object narrowed by isinstance, unions of builtins, cast, overload, and a recursive alias.
"""Reading what a payment provider posts to us."""

from typing import Any, Union, cast, overload

Json = Union[None, int, str, list["Json"], dict[str, "Json"]]


# expect: ok
def instalment(total: int, count: Any) -> int:
    if isinstance(count, int) and count > 0:
        return total // count
    return total


# expect: abort division-by-zero
# witness: fee_share(100, 0)
def fee_share(fee: int, parties: Any) -> int:
    if isinstance(parties, int):
        return fee // parties
    return fee


# expect: ok
def currency_sign(value: object) -> str:
    return value[0] if isinstance(value, str) and value else "?"


# expect: abort string-index
# witness: card_initial("")
def card_initial(value: object) -> str:
    return value[0] if isinstance(value, str) else "?"


# expect: ok
def reference_length(reference: int | str | None) -> int:
    if reference is None:
        return 0
    if isinstance(reference, int):
        return reference.bit_length()
    return len(reference)


# expect: abort none
# witness: memo_length(None)
def memo_length(memo: int | str | None) -> int:
    if isinstance(memo, int):
        return memo.bit_length()
    return len(memo.strip())


# expect: ok
def first_event(payload: Json) -> Json:
    if isinstance(payload, dict) and "events" in payload:
        events = payload["events"]
        if isinstance(events, list) and events:
            return events[0]
    return None


# expect: abort index
# witness: first_refund({"refunds": []})
def first_refund(payload: Json) -> Json:
    if isinstance(payload, dict) and "refunds" in payload:
        refunds = payload["refunds"]
        if isinstance(refunds, list):
            return refunds[0]
    return None


# expect: ok
def shouted(status: int | str) -> str:
    if isinstance(status, int):
        return "CODE"
    return cast(str, status).upper()


# expect: abort attribute
# witness: whispered(404)
def whispered(status: int | str) -> str:
    return cast(str, status).lower()


@overload
def attempts(header: None) -> None: ...
@overload
def attempts(header: str) -> int: ...
def attempts(header: str | None) -> int | None:
    return None if header is None else len(header)


# expect: ok
def backoff(header: str) -> int:
    return 600 // (attempts(header) + 1)


# expect: abort division-by-zero
# witness: budget("")
def budget(header: str) -> int:
    return 600 // attempts(header)
