from typing import Iterable, Iterator

LOG = ["GET /a 120", "", "# restart", "POST /b 900", "GET /c 45", "GET /a 610", "PUT /d 77"]


def clean(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if line and not line.startswith("#"):
            print("read", line)
            yield line


def parse(lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    for line in lines:
        _, path, size = line.split()
        yield path, int(size)


def batches(items: Iterable[tuple[str, int]], size: int) -> Iterator[list[tuple[str, int]]]:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


pipeline = batches(parse(clean(LOG)), 2)
print("nothing read yet")
for group in pipeline:
    print(group)
print(next(pipeline, None))
print(next((path for path, size in parse(clean(LOG)) if size > 500), "none"))
