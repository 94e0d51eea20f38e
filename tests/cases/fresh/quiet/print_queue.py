"""Jobs waiting for the office printer and scanner."""


class PrintQueue:
    def __init__(self) -> None:
        self._order: list[str] = []
        self._pages: dict[str, int] = {}

    def submit(self, job: str, pages: int) -> None:
        self._pages[job] = pages
        self._order.append(job)

    def flush(self) -> None:
        self._order = []
        self._pages = {}

    # expect: ok
    def backlog(self) -> int:
        return sum(self._pages[job] for job in self._order)

    # expect: ok
    def print_next(self) -> int:
        if not self._order:
            return 0
        return self._pages[self._order.pop(0)]


class ScanQueue:
    def __init__(self) -> None:
        self._order: list[str] = []
        self._pages: dict[str, int] = {}

    def submit(self, job: str, pages: int) -> None:
        self._pages[job] = pages
        self._order.append(job)

    # expect: ok
    def cancel(self, job: str) -> None:
        if job in self._pages:
            del self._pages[job]

    # expect: abort key
    # witness: scans = ScanQueue(); scans.submit("a", 2); scans.cancel("a"); scans.backlog()
    def backlog(self) -> int:
        return sum(self._pages[job] for job in self._order)

    # expect: abort key
    # witness: scans = ScanQueue(); scans.submit("a", 2); scans.cancel("a"); scans.scan_next()
    def scan_next(self) -> int:
        if not self._order:
            return 0
        return self._pages[self._order.pop(0)]
