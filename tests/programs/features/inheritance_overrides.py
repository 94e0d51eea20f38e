class Employee:
    bonus_rate = 0.02

    def __init__(self, name, salary):
        self.name = name
        self.salary = salary

    def pay(self):
        return self.salary * (1 + self.bonus_rate)

    def describe(self):
        return f"{type(self).__name__} {self.name}: {self.pay():.2f}"


class Engineer(Employee):
    bonus_rate = 0.1


class Manager(Engineer):
    def __init__(self, name, salary, reports):
        Employee.__init__(self, name, salary)
        self.reports = reports

    def pay(self):
        return super().pay() + 250 * len(self.reports)


staff = [Employee("Ada", 3000), Engineer("Bo", 4200)]
staff.append(Manager("Cleo", 5000, staff[:]))
for person in staff:
    print(person.describe(), isinstance(person, Engineer))
    if isinstance(person, Manager):
        print("  manages", ", ".join(p.name for p in person.reports))
print(issubclass(Manager, Employee), issubclass(Employee, (Engineer, Manager)))
print(max(staff, key=lambda p: p.pay()).name)
