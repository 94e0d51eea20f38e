# A witness leaves out a default that lies outside its annotation.

from dataclasses import dataclass, field


@dataclass
class Tag:
    text: str = field(default=None)

    # expect: abort none
    # witness: Tag().shout()
    def shout(self) -> str:
        return self.text.upper()
