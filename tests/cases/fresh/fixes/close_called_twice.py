"""A journal buffers lines and hands them to an archive when it is closed."""
from typing import List, Optional


class Segment:
    def __init__(self) -> None:
        self.lines: List[str] = []

    def seal(self) -> str:
        return "\n".join(self.lines)


class Journal:
    def __init__(self) -> None:
        self.archive: List[str] = []
        self._segment: Optional[Segment] = Segment()

    def write(self, line: str) -> None:
        if self._segment is None:
            raise RuntimeError("the journal is closed")
        self._segment.lines.append(line)

    # expect: abort none
    # witness: journal = Journal(); journal.close(); journal.close()
    def close(self, keep: bool = True) -> None:
        segment, self._segment = self._segment, None
        try:
            text = segment.seal()
            if keep and text:
                self.archive.append(text)
        finally:
            del self.archive[:-10]

    # expect: ok
    def close_fixed(self, keep: bool = True) -> None:
        if self._segment is None:
            return
        segment, self._segment = self._segment, None
        try:
            text = segment.seal()
            if keep and text:
                self.archive.append(text)
        finally:
            del self.archive[:-10]
