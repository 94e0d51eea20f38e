class Playlist:
    def __init__(self, *songs):
        self._songs = list(songs)

    def __len__(self):
        return len(self._songs)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return Playlist(*self._songs[index])
        return self._songs[index]

    def __setitem__(self, index, song):
        self._songs[index] = song.title()

    def __delitem__(self, index):
        del self._songs[index]

    def __contains__(self, song):
        return any(song.lower() == known.lower() for known in self._songs)

    def __iadd__(self, songs):
        self._songs.extend(songs)
        return self


mix = Playlist("Intro", "Rain", "Harbour")
alias = mix
mix += ["Echo", "Finale"]
print(len(alias), mix[0], mix[-1])
mix[1] = "heavy rain"
del mix[0]
print("ECHO" in mix, "intro" not in mix)
for track, song in enumerate(mix, 1):
    print(track, song)
print(list(mix[::2]), list(reversed(mix)))
head, *rest = mix
print(head, rest, bool(mix), bool(mix[10:]))
