"""For the tests of aborts."""

import contextlib
import dis
import sys
import traceback
from collections.abc import Iterator


@contextlib.contextmanager
def no_crash() -> Iterator[None]:
    """Lets the test pass if the code returns, or refuses its input with a `raise` statement of its own."""
    try:
        yield
    except (Exception, SystemExit) as error:
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        assert last
        package = last.tb_frame.f_globals.get("__name__", "").partition(".")[0]
        is_own = package not in {*sys.stdlib_module_names, "silu", __name__.partition(".")[0]} - {"__main__"}
        is_raise = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        is_assert = type(error) is AssertionError and not (traceback.extract_tb(last)[0].line or "").startswith("raise")
        if not isinstance(error, SystemExit) and not (is_own and is_raise and not is_assert):
            raise
