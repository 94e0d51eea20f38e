class Animal:
    def __init__(self, name):
        self.name, self.legs = name, 4


class Bird(Animal):
    def __init__(self, name):
        self.wings = 2
        super().__init__(name)


for animal in [Animal("cat"), Bird("owl")]:
    for key, value in {"legs": 2, "name": "rex"}.items():
        setattr(animal, key, value)
    print(vars(animal), ", ".join(f"{key}={value!r}" for key, value in animal.__dict__.items()))
