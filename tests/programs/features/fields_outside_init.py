class Report:
    def __init__(self, title):
        self.title = title

    def load(self, text):
        self.rows = [int(word) for word in text.split()]

    def summarize(self):
        if not hasattr(self, "total"):
            print("summing", self.title)
            self.total = sum(self.rows)
        return self.total


class Options:
    pass


report = Report("sales")
try:
    report.summarize()
except AttributeError as err:
    print(err)
report.load("4 8 15")
print(report.summarize(), report.summarize())
print(getattr(report, "author", "anonymous"))
report.author = "Ines"
print(report.author, hasattr(Report("other"), "author"))
options = Options()
options.verbose = True
options.outputs = []
options.outputs.append(report)
options.outputs[0].total += 100
print(options.verbose, report.summarize())
