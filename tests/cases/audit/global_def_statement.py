"""A `def` inside a function of another file rebinds a global."""
import global_def_statement_helper as other

# expect: abort division-by-zero
# witness: other.spoil(); per_size()
def per_size() -> int:
    return 1 // other.size()
