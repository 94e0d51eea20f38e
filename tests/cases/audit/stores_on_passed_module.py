"""Another file's builtin, class and iterator change, under names that do not say so."""
import importlib

import stores_on_passed_module_helper as helper

loaded = importlib.import_module("stores_on_passed_module_helper")

def spoil() -> None:
    for owner in [helper]:
        owner.IndexError = KeyError
    alias = (lambda: loaded.KIND)()
    setattr(alias, "width", 0)

# expect: abort index
# witness: spoil(); caught()
def caught() -> int:
    return helper.guarded()

# expect: abort division-by-zero
# witness: spoil(); ratio()
def ratio() -> int:
    return 1 // helper.Wide.width

# expect: abort stop-iteration
# witness: first()
def first() -> int:
    import stores_on_passed_module_helper as source
    return 1 // next(source.ITEMS)
