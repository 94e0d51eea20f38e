class Thermostat:
    def __init__(self, celsius: float) -> None:
        self.changes = 0
        self.celsius = celsius

    @property
    def celsius(self) -> float:
        return self._celsius

    @celsius.setter
    def celsius(self, value: float) -> None:
        if not 5 <= value <= 35:
            raise ValueError(f"{value:.1f} is out of range")
        self._celsius = value
        self.changes += 1

    @property
    def fahrenheit(self) -> float:
        return self.celsius * 9 / 5 + 32

    @fahrenheit.setter
    def fahrenheit(self, value: float) -> None:
        self.celsius = (value - 32) * 5 / 9

    @property
    def heating(self) -> bool:
        return self.celsius > 21


room = Thermostat(20)
print(room.celsius, room.fahrenheit, room.heating)
room.celsius += 2.5
print(room.celsius, room.fahrenheit, room.heating)
for wanted in (50, 212, 68):
    try:
        room.fahrenheit = wanted
        print("set to", room.celsius)
    except ValueError as err:
        print("refused:", err)
try:
    room.heating = True
except AttributeError:
    print("heating is read-only after", room.changes, "changes")
