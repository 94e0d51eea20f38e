"""`setattr` on the class of an object."""
class Config:
    workers = 1

def configure(config: Config, name: str, value: int) -> None:
    setattr(type(config), name, value)

# expect: abort division-by-zero
# witness: configure(Config(), "workers", 0); share()
def share() -> int:
    return 100 // Config.workers
