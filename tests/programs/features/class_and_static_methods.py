class Date:
    DAYS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

    def __init__(self, year, month, day):
        self.year, self.month, self.day = year, month, day

    @staticmethod
    def is_leap(year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)

    @classmethod
    def parse(cls, text, sep="-"):
        return cls(*map(int, text.split(sep)))

    @classmethod
    def month_end(cls, year, month):
        return cls(year, month, cls.DAYS[month - 1] + (month == 2 and cls.is_leap(year)))

    def __str__(self):
        return f"{self.year}-{self.month:02}-{self.day:02}"


class UsDate(Date):
    def __str__(self):
        return f"{self.month}/{self.day}/{self.year}"


print(Date.parse("2021-3-9"), UsDate.parse("2021.03.09", sep="."))
for year in (1900, 2000, 2023):
    print(Date.month_end(year, 2), UsDate.month_end(year, 12))
print(list(filter(Date.is_leap, range(2095, 2110))))
sample = UsDate(2024, 1, 1)
print(sample.is_leap(sample.year), sample.parse("1999-12-31"))
print(*map(Date.parse, ["2001-1-1", "2002-2-2"]), sep=" | ")
