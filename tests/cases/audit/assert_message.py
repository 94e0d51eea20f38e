"""A call in an assert's message counts as surely run by the constructor."""
class G:
    def __init__(self) -> None:
        assert True, self._describe()
    def _describe(self) -> str:
        self.n = 1
        return ""
    # expect: abort attribute
    # witness: G().get()
    def get(self) -> int:
        return self.n
