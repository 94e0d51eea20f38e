import os
import tempfile

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "notes.txt")
    with open(path, "w", encoding="utf-8") as out:
        print(out.write("name,city\n"))
        out.writelines(["Zoë,Oslo\n", "Ben,Köln\n"])
        print("Cat", "Rome", sep=",", file=out)
    print(out.closed, os.path.getsize(path))
    out = open(path, "a", encoding="utf-8")
    out.write("Dov,Riga")
    out.close()
    with open(path, encoding="utf-8") as source:
        print(next(source).strip().split(","))
        for line in source:
            print(repr(line))
    shouted = os.path.join(folder, "upper.txt")
    with open(path, encoding="utf-8") as source, open(shouted, "w+", encoding="utf-8") as target:
        target.write(source.read().upper())
        target.seek(0)
        print(target.read(4), repr(target.readline()), target.readlines(), repr(target.readline()))
    for name, mode in [("absent.txt", "r"), ("notes.txt", "x")]:
        try:
            open(os.path.join(folder, name), mode).close()
        except OSError as err:
            print(name, type(err).__name__, err.errno, err.strerror)
    try:
        source.read()
    except ValueError as err:
        print(err)
print(os.path.exists(folder))
