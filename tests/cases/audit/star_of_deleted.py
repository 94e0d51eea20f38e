"""`*` does not bring a name that its file has deleted."""
from star_of_deleted_helper import *

# expect: abort unbound
# witness: read()
def read() -> int:
    return limit
