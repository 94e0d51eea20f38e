"""With the loop unrolled, the check's condition is just the bool that outside code gave."""
import csv
import threading

# expect: abort index
# witness: header([])
def header(lines: list[str]) -> list[str]:
    return list(csv.reader(lines))[0]

# expect: ok
def after_release(n: int) -> int:
    threading.Lock().release()
    return 1 // n
