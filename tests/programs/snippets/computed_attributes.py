class Options:
    verbose = False

    def __init__(self, **given):
        self.source = "defaults"
        for name, value in given.items():
            setattr(self, name, value)


options = Options(width=80, verbose=True, source="flags")
print(options.width + 1, options.verbose, Options().verbose, options.source)
print([(hasattr(options, name), getattr(options, name, None)) for name in ["width", "depth"]])
print(hasattr(options, "depth"), getattr(options, "width", 0))
try:
    print(options.depth)
except AttributeError as error:
    print(error)
