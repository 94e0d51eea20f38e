# re and str: optional and empty groups, alternatives, findall, sub with a function, and splitting.
"""Building release notes from tags and commit subjects."""

import re

TAG = re.compile(r"v(\d+)\.(\d+)(?:\.(\d+))?")
SUBJECT = re.compile(r"(?P<kind>[a-z]+)\((?P<scope>\w*)\): (?P<text>.+)")
PLACEHOLDER = re.compile(r"\{(\w+)\}")


# expect: ok
def version_of(tag: str) -> tuple[int, int, int] | None:
    match = TAG.fullmatch(tag)
    if match is None:
        return None
    major, minor, patch = match.groups()
    return int(major), int(minor), int(patch or 0)


# expect: abort none
# witness: next_patch("v1.2")
def next_patch(tag: str) -> str:
    match = TAG.fullmatch(tag)
    if match is None:
        return tag
    major, minor, patch = match.groups()
    return f"v{major}.{minor}.{int(patch) + 1}"


# expect: ok
def bullet(subject: str) -> str:
    if match := SUBJECT.match(subject):
        text = match.group("text")
        return f"- {text[0].upper()}{text[1:]}"
    return f"- {subject}"


# expect: abort string-index
# witness: scope_heading("fix(): typo")
def scope_heading(subject: str) -> str:
    if match := SUBJECT.match(subject):
        scope = match.group("scope")
        return f"## {scope[0].upper()}{scope[1:]}"
    return "## Other"


# expect: ok
def closed_tickets(body: str) -> list[int]:
    return sorted(int(number) for number in re.findall(r"closes #(\d+)", body))


# expect: abort value
# witness: mentioned_tickets("C# bindings")
def mentioned_tickets(body: str) -> list[int]:
    return sorted(int(number) for number in re.findall(r"#(\d*)", body))


# expect: ok
def fill_draft(template: str, values: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda match: values.get(match.group(1), match.group(0)), template)


# expect: abort key
# witness: fill_final("{date}", {})
def fill_final(template: str, values: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda match: values[match.group(1)], template)


# expect: ok
def author_domain(address: str) -> str:
    if "@" not in address:
        return ""
    _user, domain = address.rsplit("@", 1)
    return domain.removesuffix(">")


# expect: abort value
# witness: author_name("bot")
def author_name(signature: str) -> str:
    if not signature:
        return ""
    return signature[: signature.index("<")].rstrip()
