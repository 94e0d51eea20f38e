"""Chooses the subtitles to show with a film."""
from __future__ import annotations

from dataclasses import dataclass
from operator import attrgetter
from typing import Sequence


@dataclass(frozen=True)
class Track:
    language: str
    rank: int = 0
    forced: bool = False

    def speaks(self, wanted: str) -> bool:
        return self.language.partition("-")[0] == wanted.partition("-")[0]


# expect: abort stop-iteration
# witness: choose([Track("fr", forced=True)], "fr")
def choose(tracks: Sequence[Track], language: str | None) -> Track | None:
    if language is None or not any(track.speaks(language) for track in tracks):
        return None
    ranked = sorted(tracks, key=attrgetter("rank"), reverse=True)
    return next(track for track in ranked if track.speaks(language) and not track.forced)


# expect: ok
def choose_fixed(tracks: Sequence[Track], language: str | None) -> Track | None:
    if language is None or not any(track.speaks(language) for track in tracks):
        return None
    ranked = sorted(tracks, key=attrgetter("rank"), reverse=True)
    return next((track for track in ranked if track.speaks(language) and not track.forced), None)
