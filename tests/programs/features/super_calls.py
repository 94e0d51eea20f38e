class Widget:
    def __init__(self, name: str, width: int = 10) -> None:
        self.name = name
        self.width = width

    def render(self) -> list[str]:
        return [self.name.center(self.width)]

    @classmethod
    def kind(cls) -> str:
        return cls.__name__.lower()


class Framed(Widget):
    def __init__(self, name: str, border: str = "*") -> None:
        super().__init__(name, width=len(name) + 4)
        self.border = border

    def render(self) -> list[str]:
        edge = self.border * (self.width + 2)
        return [edge] + [self.border + row + self.border for row in super().render()] + [edge]


class Dialog(Framed):
    def render(self) -> list[str]:
        rows = super(Dialog, self).render()
        rows.append("[ OK ]".rjust(self.width + 2))
        return rows

    @classmethod
    def kind(cls) -> str:
        return "modal " + super().kind()


def main() -> None:
    widgets: list[Widget] = [Widget("label"), Framed("note"), Dialog("Save?", border="#")]
    for widget in widgets:
        print(widget.kind())
        print("\n".join(widget.render()))


main()
