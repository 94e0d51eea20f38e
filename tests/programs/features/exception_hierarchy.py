class BankError(Exception):
    code = 1


class UnknownAccount(BankError, LookupError):
    code = 2


class Overdrawn(BankError):
    def __init__(self, account: str, shortfall: int) -> None:
        super().__init__(f"{account} is short by {shortfall}")
        self.shortfall = shortfall


def withdraw(accounts: dict[str, int], name: str, amount: int) -> int:
    if amount == 0:
        raise BankError
    if name not in accounts:
        raise UnknownAccount(name, 404)
    if amount > accounts[name]:
        raise Overdrawn(name, amount - accounts[name])
    accounts[name] -= amount
    return accounts[name]


def main() -> None:
    accounts = {"ann": 50}
    for name, amount in [("ann", 20), ("ann", 45), ("zed", 1), ("ann", 0)]:
        try:
            balance = withdraw(accounts, name, amount)
        except Overdrawn as err:
            print(err, err.shortfall, err.args)
        except BankError as err:
            print(repr(err), f"[{err}]", err.args, err.code, isinstance(err, LookupError))
        else:
            print("balance", balance)
        finally:
            print("done with", name)


main()
