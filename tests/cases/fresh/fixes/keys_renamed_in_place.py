"""Brings the preferences of an older version of a music player up to date."""
import warnings
from typing import Any, Dict, Mapping, Optional

RENAMED = {"vol": "volume", "rnd": "shuffle"}


def modern_name(key: str) -> str:
    plain = key.replace("-", "_")
    return RENAMED.get(plain, plain)


# expect: abort iteration
# witness: upgrade({"vol": 3, "volume": 5})
def upgrade(stored: Mapping[str, Any], quiet: bool = True, version: Optional[int] = None) -> Dict[str, Any]:
    preferences = dict(stored)
    if version is None or version < 3:
        for key in preferences.keys():
            new = modern_name(key)
            if new != key:
                if not quiet:
                    warnings.warn(f"{key} is now called {new}", DeprecationWarning)
                preferences.setdefault(new, preferences.pop(key))
    return preferences


# expect: ok
def upgrade_fixed(stored: Mapping[str, Any], quiet: bool = True, version: Optional[int] = None) -> Dict[str, Any]:
    preferences = dict(stored)
    if version is None or version < 3:
        for key in tuple(preferences):
            new = modern_name(key)
            if new != key:
                if not quiet:
                    warnings.warn(f"{key} is now called {new}", DeprecationWarning)
                preferences.setdefault(new, preferences.pop(key, None))
    return preferences
