"""max or min of tuples that hold an object with no order gives "a bug in Silu"."""

class Job:
    pass

# expect: ok
def best() -> Job:
    return max([(1, Job()), (2, Job())])[1]
