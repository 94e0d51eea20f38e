"""Fills in renewal letters from a quoted CSV file and sorts them into trays."""

import os
import shutil
import tempfile
from contextlib import ExitStack

MEMBERS = """name,town,fee,years,contact
"Nowak, Ewa",Łódź,42.5,11,post
"Sam ""Skip"" Reed",Hull,30,2,email
Lina Haddad,Leeds,n/a,4,email
Per Åberg,Malmö,1250,25,post
Jo March,Concord,18,1,pigeon
"""

LETTER = """To {name} ({town})
Your {years}{suffix} year with the rowing club ends soon.
Please send {fee:,.2f} to {treasurer}.
"""


def split_row(line):
    cell = []
    quoted = False
    previous = ""
    for char in line.rstrip("\n"):
        if char == '"':
            if not quoted and previous == '"':
                cell.append(char)
            quoted = not quoted
        elif char == "," and not quoted:
            yield "".join(cell)
            cell.clear()
        else:
            cell.append(char)
        previous = char
    yield "".join(cell)


def records(path):
    with open(path, encoding="utf-8") as source:
        header = list(split_row(next(source)))
        for line in source:
            yield dict(zip(header, split_row(line)))


def letter(name, town, fee, years, **rest):
    number = int(years)
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return LETTER.format(name=name, town=town, fee=float(fee), years=number, suffix=suffix, **rest)


def main():
    with ExitStack() as stack:
        folder = tempfile.mkdtemp()
        stack.callback(print, "desk cleared")
        stack.callback(shutil.rmtree, folder)
        table = os.path.join(folder, "members.csv")
        with open(table, "w", encoding="utf-8") as out:
            out.write(MEMBERS)
        print("preview:", next(records(table)))
        trays = {}
        for kind in ("post", "email"):
            trays[kind] = stack.enter_context(open(os.path.join(folder, kind + ".txt"), "w+", encoding="utf-8"))
        for member in records(table):
            try:
                trays[member["contact"]].write(letter(treasurer="R. Patel", **member))
            except (KeyError, ValueError) as error:
                print("no letter for %(name)s of %(town)s:" % member, repr(error))
        for kind, tray in trays.items():
            tray.seek(0)
            text = tray.read()
            print("== %s: %d characters, %d bytes ==" % (kind, len(text), len(text.encode("utf-8"))))
            print(text, end="")
    print("closed:", [tray.closed for tray in trays.values()], "left behind:", os.path.isdir(folder))


if __name__ == "__main__":
    main()
