# Coroutines: state changed by an awaited call, exceptions through await, async with and async for.
"""The rooms of a chat server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Muted(Exception):
    def __init__(self, minutes: int) -> None:
        self.minutes = minutes


async def leave(rooms: dict[str, list[str]], room: str, user: str) -> None:
    members = rooms.get(room)
    if members is not None and user in members:
        members.remove(user)
        if not members:
            del rooms[room]


# expect: ok
async def kick(rooms: dict[str, list[str]], room: str, user: str) -> int:
    if room not in rooms:
        return 0
    members = rooms[room]
    await leave(rooms, room, user)
    return len(members)


# expect: abort key
# witness: import asyncio; asyncio.run(ban({"lobby": ["eve"]}, "lobby", "eve"))
async def ban(rooms: dict[str, list[str]], room: str, user: str) -> int:
    if room not in rooms:
        return 0
    await leave(rooms, room, user)
    return len(rooms[room])


async def post(mutes: dict[str, int], user: str, text: str) -> str:
    if mutes.get(user, 0) > 0:
        raise Muted(mutes[user])
    return f"<{user}> {text}"


# expect: ok
async def say(mutes: dict[str, int], user: str, text: str) -> str:
    try:
        return await post(mutes, user, text)
    except Muted as muted:
        del mutes[user]
        return f"your {muted.minutes} minutes are forgiven"


# expect: abort unbound
# witness: import asyncio; asyncio.run(shout({"eve": 5}, "eve", "hi"))
async def shout(mutes: dict[str, int], user: str, text: str) -> str:
    try:
        line = await post(mutes, user, text)
    except Muted as muted:
        print(f"{user} must wait {muted.minutes} minutes")
    return line.upper()


async def commands(messages: list[str]) -> AsyncIterator[str]:
    for message in messages:
        if message.startswith("/"):
            yield message


# expect: ok
async def command_names(messages: list[str]) -> list[str]:
    return [command.split(" ")[0][1:] async for command in commands(messages)]


# expect: abort index
# witness: import asyncio; asyncio.run(command_targets(["/quit"]))
async def command_targets(messages: list[str]) -> list[str]:
    targets = []
    async for command in commands(messages):
        targets.append(command.split(" ")[1])
    return targets


@asynccontextmanager
async def typing_indicator(typists: set[str], user: str) -> AsyncIterator[int]:
    typists.add(user)
    try:
        yield len(typists)
    finally:
        typists.discard(user)


# expect: ok
async def indicator_width(typists: set[str], user: str, columns: int) -> int:
    async with typing_indicator(typists, user) as typing:
        return columns // typing


# expect: abort key
# witness: import asyncio; asyncio.run(send_draft(set(), "ann", "hi"))
async def send_draft(typists: set[str], user: str, draft: str) -> str:
    async with typing_indicator(typists, user):
        text = draft.strip()
    typists.remove(user)
    return text


class Slot:
    def __init__(self, free: list[int]) -> None:
        self.free = free
        self.number: int | None = None

    async def __aenter__(self) -> int | None:
        self.number = self.free.pop() if self.free else None
        return self.number

    async def __aexit__(self, *details: object) -> bool:
        if self.number is not None:
            self.free.append(self.number)
        return False


# expect: ok
async def voice_port(free: list[int]) -> int:
    if not free:
        raise ConnectionError("no free channel")
    async with Slot(free) as number:
        return 5000 + number


# expect: abort none
# witness: import asyncio; asyncio.run(video_port([]))
async def video_port(free: list[int]) -> int:
    async with Slot(free) as number:
        return 6000 + number
