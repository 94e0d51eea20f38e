"""Contracts, checked at run time as Silu checks them: always, even under `python -O`."""

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def require(condition: object) -> None:
    """States a precondition. The calls that open a function limit the inputs that it is verified for."""
    if not condition:
        raise AssertionError("precondition")


def ensure(predicate: Callable[..., object]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """States a postcondition. The predicate's parameters name `result` and any of the function's."""
    names = list(inspect.signature(predicate).parameters)

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        for name in names:
            if name != "result" and name not in signature.parameters:
                raise TypeError(f"'{name}' is neither `result` nor a parameter")

        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            result = function(*args, **kwargs)
            passed = signature.bind(*args, **kwargs)
            passed.apply_defaults()
            visible = passed.arguments | {"result": result}
            if not predicate(*(visible[name] for name in names)):
                raise AssertionError("postcondition")
            return result

        return checked

    return decorate
