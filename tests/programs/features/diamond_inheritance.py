class Device:
    def __init__(self, name):
        print("init Device")
        self.name = name

    def features(self):
        return ["power"]


class Printer(Device):
    def __init__(self, ppm=20, **kwargs):
        print("init Printer")
        super().__init__(**kwargs)
        self.ppm = ppm

    def features(self):
        return [f"print {self.ppm}ppm"] + super().features()


class Scanner(Device):
    def __init__(self, dpi=300, **kwargs):
        print("init Scanner")
        super().__init__(**kwargs)
        self.dpi = dpi

    def features(self):
        return [f"scan {self.dpi}dpi"] + super().features()


class Copier(Printer, Scanner):
    def features(self):
        return ["copy", *super().features()]


def main():
    devices = [Printer(name="desk"), Copier(name="hall", dpi=600, ppm=45)]
    for device in devices:
        print(device.name, device.features(), isinstance(device, Scanner))


if __name__ == "__main__":
    main()
