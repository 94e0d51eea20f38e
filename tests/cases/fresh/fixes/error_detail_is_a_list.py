"""Turns the errors of a sign-up form into lines for the user."""
from typing import Dict, Iterator, List, Optional, Union

Detail = Union[str, List[str]]
WHOLE_FORM = "__all__"


class FormErrors:
    def __init__(self, details: Dict[str, Detail], labels: Optional[Dict[str, str]] = None) -> None:
        self.details = details
        self.labels = labels if labels is not None else {}

    def _prefix(self, name: str) -> str:
        if name == WHOLE_FORM:
            return ""
        return self.labels.get(name, name.replace("_", " ")) + ": "

    # expect: abort attribute
    # witness: list(FormErrors({"password": ["too short"]}).lines())
    def lines(self) -> Iterator[str]:
        for name in sorted(self.details):
            detail = self.details[name]
            if detail:
                yield self._prefix(name) + detail.rstrip(".") + "."

    # expect: ok
    def lines_fixed(self) -> Iterator[str]:
        for name in sorted(self.details):
            detail = self.details[name]
            if not isinstance(detail, str):
                detail = ", ".join(detail)
            if detail:
                yield self._prefix(name) + detail.rstrip(".") + "."
