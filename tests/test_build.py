"""`silu build` and `silu run`: what they write, their cache, and how compiled programs end."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from conftest import HANG_SECONDS, SANITIZED, finish

HELLO = 'import sys\nprint("hello", sys.argv)\n'
LINKED = """\
class Node:
    value: int
    rest: "list[Node]"
    next: "Node | None"

def main() -> None:
    head: Node | None = None
    for n in range(1_000_000):
        head = Node(n, [], head) if n % 2 or head is None else Node(n, [head], None)
    print(head.value)
    head = None
    print("freed")

main()
"""
# Each of these would run for hours if it copied or walked the string on every turn.
LINEAR = """\
class Log:
    text: str

def local(n: int) -> int:
    s = ""
    for _ in range(n):
        s = s + "é" + "xy"
        if s[-3] != "é":
            return -1
    return sum(1 for i in range(len(s)) if s[i] == "é")

N = 3_000_000
whole, log, parts, table = "", Log(""), [""], {0: ""}
for i in range(N):
    whole += "abc"
    log.text = log.text + "a" + str(i % 10)
    parts[0] += "abc"
    table[0] += "abc"
print(local(N), len(whole), len(log.text), len(parts[0]), len(table[0]))
"""
SHORT_LIVED = """\
total = 0
for i in range(5_000_000):
    table = {i: str(i) * 3}
    items = [i, len(table[i])]
    total += len(table) + len(items)
print(total)
"""


def execute(path, *arguments, **options):
    return subprocess.run([path, *arguments], capture_output=True, text=True, timeout=HANG_SECONDS, **options)


def counting_compiler(silu):
    """Makes CC a compiler that logs each link, and returns a function that counts them."""
    log = silu.write("cc.log", "")
    script = f"import os, sys\nopen({str(log)!r}, 'a').write('.' * ('-c' not in sys.argv))\n"
    script += "os.execvp('cc', ['cc', *sys.argv[1:]])\n"
    silu.env["CC"] = str(silu.script("logged cc", script))
    return lambda: len(log.read_text())


def test_an_executable_stands_alone(silu):
    silu.write("hello.si", HELLO)
    silu.env["SILU_Z3"] = "/no/such/z3"
    assert silu.run("build", "hello.si").status == 0
    (silu.folder / "hello.si").unlink()
    assert execute("./hello", "é", "-x", cwd=silu.folder).stdout == "hello ['./hello', 'é', '-x']\n"


def test_builds_are_identical_in_any_folder_at_any_time(silu):
    outputs = []
    for folder in ["one", "another place/deeper"]:
        silu.write(f"{folder}/shapes.si", "def area(side: int) -> int:\n    return side * side\n")
        source = silu.write(f"{folder}/main.si", "import shapes\nprint({'a': [shapes.area(int(input()))]})\n")
        os.utime(source, (len(folder), len(folder)))
        silu.env["TMPDIR"] = str(source.parent)
        name = str(source) if outputs else f"{folder}/main.si"
        assert silu.run("build", name, "-o", f"{folder}/out{len(outputs)}").status == 0
        assert silu.run("build", name, "--emit", "c", "-o", f"{folder}/out.c").status == 0
        outputs.append([(source.parent / file).read_bytes() for file in [f"out{len(outputs)}", "out.c"]])
        time.sleep(1.1)
    assert outputs[0] == outputs[1]


def test_the_c_needs_no_compiler_to_write_and_no_flags_to_build(silu):
    silu.write('a "b" ??).si', 'print("*/ \\\\ ??/ %s \\0 é long enough")\nraise ValueError("%n \\"")\n')
    silu.env["CC"] = "no-such-compiler"
    assert silu.run("build", 'a "b" ??).si', "--emit", "c", "-o", "a.c").status == 0
    subprocess.run(["cc", "a.c", "-lm", "-o", "a"], cwd=silu.folder, check=True)
    run = execute(silu.folder / "a")
    assert (run.stdout, run.stderr) == ("*/ \\ ??/ %s \0 é long enough\n", 'a "b" ??).si:2: ValueError: %n "\n')


def test_run_compiles_once_for_each_version_of_the_sources(silu):
    compilations = counting_compiler(silu)
    silu.write("number.si", "N = 1\n")
    silu.write("main.si", "from number import N\nprint(N)\n")
    assert [silu.run(*words).stdout for words in [["run", "main.si"], ["main.si"]]] == ["1\n", "1\n"]
    assert compilations() == 1
    silu.write("number.si", "N = 2\n")
    assert (silu.run("run", "main.si").stdout, compilations()) == ("2\n", 2)
    for cached in (silu.folder / ".home/.cache/silu/programs").iterdir():
        cached.write_bytes(cached.read_bytes()[:5000])
    assert (silu.run("run", "main.si").stdout, compilations()) == ("2\n", 3)


def test_run_works_with_no_cache(silu):
    silu.write("hello.si", HELLO)
    silu.env["SILU_CACHE"] = "/dev/null/cache"
    assert silu.run("run", "hello.si", "--help").stdout == "hello ['hello.si', '--help']\n"


@pytest.mark.parametrize(
    ("compiler", "complaint"),
    [
        (None, "cannot run the C compiler `no-such-compiler`"),
        ("import sys\nopen(sys.argv[-1], 'w').write('half')\nsys.exit('disk full')", "disk full"),
        ("pass", "wrote no executable"),
    ],
)
def test_a_bad_compiler_leaves_the_output_alone(silu, compiler, complaint):
    silu.write("hello.si", HELLO)
    output = silu.write("out/hello", "precious")
    silu.env["CC"] = str(silu.script("cc", compiler)) if compiler else "no-such-compiler"
    run = silu.run("build", "hello.si", "-o", "out/hello")
    assert (run.status, output.read_text(), os.listdir(output.parent)) == (2, "precious", ["hello"])
    assert complaint in run.stderr


def test_a_signal_ends_the_compiler_and_leaves_no_files(silu):
    silu.write("hello.si", HELLO)
    marker = silu.folder / "pid"
    script = (
        f"import os, time\nopen('new', 'w').write(str(os.getpid()))\nos.rename('new', {str(marker)!r})\ntime.sleep(99)"
    )
    (silu.folder / "tmp").mkdir()
    silu.env |= {"CC": str(silu.script("cc", script)), "TMPDIR": str(silu.folder / "tmp")}
    process = silu.start("build", "hello.si")
    while not marker.exists() and process.poll() is None:
        time.sleep(0.01)
    process.terminate()
    assert finish(process).status == -signal.SIGTERM
    assert os.listdir(silu.folder / "tmp") == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(marker.read_text()), 0)


@pytest.mark.parametrize("output", ["main.si", "./sub/../main.si", "link", "number.si"])
def test_the_output_is_never_a_source(silu, output):
    sources = {"number.si": "N = 1\n", "main.si": "import number\n", "sub/x": ""}
    for name, text in sources.items():
        silu.write(name, text)
    (silu.folder / "link").symlink_to("main.si")
    run = silu.run("build", "main.si", "-o", output)
    assert (run.status, "would overwrite the source" in run.stderr) == (2, True)
    assert {name: (silu.folder / name).read_text() for name in sources} == sources


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def f(n: int) -> int:\n    return f(n ^ 1)\nprint('before')\nf(0)", "2: RecursionError"),
        ("def f(n: int) -> None:\n    require(n > 0)\nprint('before')\nf(0)", "4: AssertionError: precondition"),
        ("print('before')\nprint(int('1x'))", "2: ValueError: invalid literal for int() with base 10: '1x'"),
        ("print('before')\nprint(len([0] * 2**47))", " MemoryError"),
        ("print('before')\nprint(len('abc' * 2**62))", " MemoryError"),
    ],
)
def test_a_failure_is_reported_as_the_interpreter_does(silu, source, error):
    silu.write("folder/f.si", source)
    compiled = silu.run("run", "folder/f.si")
    assert (compiled.status, compiled.stdout) == (1, "before\n")
    assert compiled.stderr.startswith(f"folder/f.si:{error}")
    assert compiled == silu.run("interpret", "folder/f.si")


def test_a_py_file_is_compiled_with_64_bit_ints(silu):
    silu.write("big.py", "n = 2**62\nprint(n + n)\n")
    assert silu.run("run", "big.py").stderr == "big.py:2: OverflowError: integer overflow\n"


def test_ordinary_programs_cannot_use_raw_buffers(silu):
    silu.write("raw.si", "from silu import raw\nprint(raw.load(raw.allocate(int, 1), 5))\n")
    for command in ["run", "interpret"]:
        run = silu.run(command, "raw.si")
        assert (run.status, "own runtime" in run.stderr) == (2, True)


@pytest.mark.parametrize("flags", ["", SANITIZED])
def test_a_long_chain_is_freed_on_a_small_stack(silu, flags):
    silu.write("linked.si", LINKED)
    silu.env["CFLAGS"] = flags
    assert silu.run("build", "linked.si").status == 0
    run = execute(silu.folder / "linked", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (1 << 20,) * 2))
    assert (run.returncode, run.stdout, run.stderr) == (0, "999999\nfreed\n", "")


def test_appending_and_indexing_take_linear_time(silu):
    silu.write("linear.si", LINEAR)
    assert silu.run("run", "linear.si").stdout == "3000000 9000000 6000000 9000000 9000000\n"


def test_short_lived_containers_are_freed(silu):
    silu.write("churn.si", SHORT_LIVED)
    assert silu.run("build", "churn.si").status == 0
    run = execute(silu.folder / "churn", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (32 << 20,) * 2))
    assert (run.stdout, run.stderr) == ("15000000\n", "")


def test_a_closed_pipe_is_an_error_and_no_signal(silu):
    silu.write("yes.si", "while True:\n    print('y')\n")
    assert silu.run("build", "yes.si").status == 0
    run = execute(shutil.which("bash"), "-c", "./yes | head -1; echo ${PIPESTATUS[0]}", cwd=silu.folder)
    assert (run.stdout, run.stderr) == ("y\n1\n", "yes.si: OSError: Broken pipe\n")
