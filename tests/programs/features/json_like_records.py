USERS = [
    {"id": 1, "name": "Ana", "active": True, "tags": ["admin"], "orders": [{"sum": 12.5}, {"sum": 3}]},
    {"id": 2, "name": "Bob", "active": False, "tags": [], "orders": [], "manager": None},
    {"id": 3, "name": 'Cy "C"', "active": True, "tags": ["new", "beta"], "orders": [{"sum": 40}], "manager": 1},
]


def to_json(value):
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float)):
        return str(value)
    if isinstance(value, str):
        return '"' + value.replace('"', '\\"') + '"'
    if isinstance(value, list):
        return "[" + ", ".join(to_json(item) for item in value) + "]"
    return "{" + ", ".join(f"{to_json(k)}: {to_json(v)}" for k, v in value.items()) + "}"


def main():
    by_id = {user["id"]: user for user in USERS}
    for user in USERS:
        user["spent"] = sum(order["sum"] for order in user.pop("orders"))
        print(to_json(user))
    for user in sorted(USERS, key=lambda u: -u["spent"]):
        boss = by_id.get(user.get("manager"))
        print(f"{user['name']:<8}{user['spent']:>7.2f}", boss["name"] if boss else "-")
    print([user["id"] for user in USERS if user["active"] and "admin" not in user["tags"]])
    print({"count": len(USERS), "tags": sorted(tag for user in USERS for tag in user["tags"]), "next": None})


if __name__ == "__main__":
    main()
