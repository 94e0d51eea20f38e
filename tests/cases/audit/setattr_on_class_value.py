"""`setattr` on a parameter that holds the class."""
class Config:
    workers = 1

def configure(target: type[Config], name: str, value: int) -> None:
    setattr(target, name, value)

# expect: abort division-by-zero
# witness: configure(Config, "workers", 0); share()
def share() -> int:
    return 100 // Config.workers
