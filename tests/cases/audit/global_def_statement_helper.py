"""A helper of global_def_statement.py."""
size = lambda: 4

def spoil() -> None:
    global size
    def size() -> int:
        return 0
