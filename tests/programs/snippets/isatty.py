import sys

print(sys.stdout.isatty())
