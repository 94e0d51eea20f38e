# re on literal patterns: alternatives, groups that may be empty or absent, findall, finditer, split and sub.
"""Reading release notes and commit subjects."""

import re

VERSION = re.compile(r"v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?")
SUBJECT = re.compile(r"(?P<kind>feat|fix|docs|chore)(?:\((?P<scope>\w*)\))?: (?P<summary>.+)")
SECTIONS = {"feat": "Added", "fix": "Fixed", "docs": "Documentation", "chore": "Housekeeping"}
BUMPS = {"feat": "minor", "fix": "patch", "docs": "none"}


# expect: ok
def version_key(tag: str) -> tuple[int, int, int]:
    match = VERSION.fullmatch(tag)
    if not match:
        raise ValueError(f"not a version: {tag}")
    major, minor, patch = match.groups("0")
    return int(major), int(minor), int(patch)


# expect: abort none
# witness: next_patch("1.2")
def next_patch(tag: str) -> str:
    match = VERSION.fullmatch(tag)
    if not match:
        raise ValueError(f"not a version: {tag}")
    return f"{match[1]}.{match[2]}.{int(match[3]) + 1}"


# expect: ok
def changelog_entry(subject: str) -> tuple[str, str]:
    match = SUBJECT.match(subject)
    if match is None:
        return "Other", subject
    summary = match.group("summary")
    return SECTIONS[match.group("kind")], summary[0].upper() + summary[1:]


# expect: abort key
# witness: bump_for("chore: tidy")
def bump_for(subject: str) -> str:
    match = SUBJECT.match(subject)
    return BUMPS[match.group("kind")] if match else "none"


# expect: abort string-index
# witness: scope_badge("fix(): typo")
def scope_badge(subject: str) -> str:
    match = SUBJECT.match(subject)
    if match is None or match.group("scope") is None:
        return "-"
    return match.group("scope")[0].upper()


# expect: ok
def closed_tickets(body: str) -> list[int]:
    return [int(number) for _verb, number in re.findall(r"(closes|fixes) #([0-9]{1,6})", body, re.IGNORECASE)]


# expect: abort value
# witness: mentioned_tickets("ported to C#")
def mentioned_tickets(body: str) -> list[int]:
    return [int(match.group(1)) for match in re.finditer(r"#(\d*)", body)]


# expect: ok
def first_paragraph(body: str) -> str:
    paragraph = re.split(r"\n\s*\n", body, maxsplit=1)[0]
    return re.sub(r"`(\w+)`", lambda match: f"<code>{match.group(1)}</code>", paragraph)


# expect: abort index
# witness: link_authors("thanks @kim")
def link_authors(body: str) -> str:
    return re.sub(r"(?:^|\s)@(\w+)", lambda match: f" [{match.group(2)}]", body)


# expect: ok
def heading_level(line: str) -> int:
    return len(re.match(r"#*", line).group())
