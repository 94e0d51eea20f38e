from dataclasses import dataclass, field


@dataclass(order=True)
class Job:
    priority: int
    name: str
    tags: list[str] = field(default_factory=list, compare=False)
    token: str = field(default="none", repr=False, compare=False)


@dataclass(order=True)
class TimedJob(Job):
    minutes: float = 1.0


jobs = [Job(2, "index"), Job(1, "mail", ["io"]), Job(priority=2, name="backup", token="t1")]
jobs[0].tags.append("cpu")
for job in sorted(jobs):
    print(job)
print(max(jobs).name, jobs[1] < jobs[0], jobs[0] >= jobs[2])
print(Job(1, "mail") == jobs[1], Job(1, "mail") in jobs)
jobs[1].priority += 5
jobs.sort(reverse=True)
print([job.name for job in jobs])
print(min(TimedJob(1, "a", minutes=3.5), TimedJob(1, "a")))
print(TimedJob(1, "a") == Job(1, "a"))
