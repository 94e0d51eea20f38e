from typing import Any

DEFAULTS: dict[str, Any] = {
    "name": "app",
    "debug": False,
    "server": {"port": 80, "timeout": 2.5, "hosts": ["alpha"], "tls": None},
    "limits": {"upload": {"mb": 10}},
}


def merge(base: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merge(result[key], value)
        else:
            result[key] = value
    return result


def assign(settings: dict[str, Any], dotted: str, value: Any) -> None:
    *parents, leaf = dotted.split(".")
    for part in parents:
        settings = settings.setdefault(part, {})
    settings[leaf] = value


def dump(settings: dict[str, Any], prefix: str = "") -> None:
    for key, value in settings.items():
        if isinstance(value, dict):
            dump(value, f"{prefix}{key}.")
        else:
            print(f"{prefix}{key} = {value!r}")


config = merge(DEFAULTS, {"debug": True, "server": {"port": 8443, "tls": {"verify": True}}})
assign(config, "log.file.keep", 7)
config["server"]["timeout"] *= 2
config["server"]["hosts"].append("beta")
dump(config)
print(DEFAULTS["server"])
print(config.get("cache", {}).get("size", "unset"), config["limits"]["upload"]["mb"] * 1024)
