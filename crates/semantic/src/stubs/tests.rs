use ruff_python_ast::{Expr, Number};
use silu_ir::Constant;

use super::*;
use crate::ClassId;

fn parse(text: &str) -> Expr {
    ruff_python_parser::parse_expression(text).unwrap().into_expr()
}

fn dotted(expression: &Expr) -> String {
    match expression {
        Expr::Attribute(attribute) => format!("{}.{}", dotted(&attribute.value), attribute.attr),
        name => name.as_name_expr().unwrap().id.to_string(),
    }
}

/// A constant stands for its `Literal`, `(a, b)` for a fixed tuple and `Mine` for a class of the project.
fn hint(expression: &Expr) -> Hint {
    let literal = |constant| Hint::Literal(vec![constant]);
    match expression {
        Expr::NoneLiteral(_) => Hint::None,
        Expr::BooleanLiteral(truth) => literal(Constant::Bool(truth.value)),
        Expr::StringLiteral(text) => literal(Constant::text(text.value.to_str())),
        Expr::NumberLiteral(number) => match &number.value {
            Number::Int(int) => literal(Constant::Int(int.as_i64().unwrap())),
            _ => Hint::named("float"),
        },
        Expr::BinOp(union) => Hint::union([hint(&union.left), hint(&union.right)]),
        Expr::Tuple(tuple) => Hint::Tuple(tuple.iter().map(hint).collect()),
        Expr::Subscript(subscript) => {
            let written = match &*subscript.slice {
                Expr::Tuple(tuple) if !tuple.parenthesized => tuple.iter().map(hint).collect(),
                single => vec![hint(single)],
            };
            match dotted(&subscript.value).as_str() {
                "type" => Hint::Type(written[0].clone().into()),
                name => Hint::Outside(name.into(), written),
            }
        }
        name => match dotted(name).as_str() {
            "Any" => Hint::Any,
            "Never" => Hint::Never,
            "Mine" => Hint::Class(ClassId(0), Vec::new()),
            name => Hint::named(name),
        },
    }
}

/// Each line is `function(arguments) -> result`, or `receiver :: method(arguments) -> result`.
fn check_calls(table: &str) {
    let mut wrong = Vec::new();
    for line in table.trim().lines().map(str::trim) {
        let (question, answer) = line.split_once(" -> ").unwrap();
        let (receiver, written) = question.split_once(" :: ").map_or((None, question), |(a, b)| (Some(a), b));
        let written = parse(written).call_expr().unwrap();
        let (starred, positional): (Vec<_>, Vec<_>) =
            written.arguments.args.iter().partition(|it| it.is_starred_expr());
        let keywords = written.arguments.keywords.iter();
        let arguments = Arguments {
            positional: positional.into_iter().map(hint).collect(),
            keywords: keywords.map(|it| (it.arg.as_ref().unwrap().to_string(), hint(&it.value))).collect(),
            is_open: !starred.is_empty(),
        };
        let found = match receiver {
            Some(receiver) => call_method(&hint(&parse(receiver)), &dotted(&written.func), &arguments),
            None => call(&dotted(&written.func), &arguments),
        };
        let expected = match answer {
            "Mismatch" => Outcome::Mismatch,
            "Missing" => Outcome::Missing,
            _ => Outcome::Returns(hint(&parse(answer))),
        };
        if found != expected {
            wrong.push(format!("{line}, but got {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn functions_give_their_results() {
    check_calls(
        "re.match(str, str) -> re.Match[str] | None
        re.compile('a') -> re.Pattern[str]
        os.path.join(str, 'a') -> str
        os.path.join(pathlib.Path, str) -> str
        os.path.basename(pathlib.Path) -> str
        os.path.splitext(bytes) -> (bytes, bytes)
        os.environ.get(str) -> str | None
        os.environ.get(str, 'a') -> str
        os.getenv(str, 1) -> str | int
        json.loads(str) -> Any
        sys.exit(1) -> Never
        sys.stdin.read() -> str
        datetime.datetime.now() -> datetime.datetime
        logging.getLogger(str) -> logging.Logger
        random.randint(1, int) -> int
        random.choice(list[Mine]) -> Mine
        int.from_bytes(bytes, 'big') -> int
        str.lower(str) -> str
        isinstance(Any, type[int]) -> bool
        math.sqrt(int) -> float
        abs(bool) -> int
        round(float) -> int
        round(float, 2) -> float
        sorted(set[str]) -> list[str]
        next(typing.Iterator[int], None) -> int | None
        asyncio.sleep(1) -> typing.Coroutine[Any, Any, None]
        subprocess.run(list[str], text=True) -> subprocess.CompletedProcess[str]
        shutil.which(str) -> str | None
        os.nothing() -> Missing",
    );
}

#[test]
fn literals_pick_overloads() {
    check_calls(
        "open(str) -> io.TextIOWrapper
        open(pathlib.Path, 'rb') -> io.BufferedReader
        open(str, mode='w', encoding=str) -> io.TextIOWrapper
        re.Match[str] :: group() -> str
        re.Match[str] :: group(0) -> str
        re.Match[str] :: group(1) -> str | Any
        re.Match[str] :: group(int) -> str | Any",
    );
}

#[test]
fn methods_see_their_receiver() {
    check_calls(
        "str :: casefold() -> str
        str :: partition(str) -> (str, str, str)
        pathlib.Path :: __truediv__(str) -> pathlib.Path
        pathlib.Path :: iterdir() -> typing.Generator[pathlib.Path]
        dict[str, int] :: get(str) -> int | None
        dict[str, int] :: get(str, 0) -> int
        dict[str, int] :: get(str, str) -> int | str
        dict :: get(str) -> Any | None
        collections.Counter[str] :: __getitem__(str) -> int
        collections.deque[Mine] :: __iter__() -> typing.Iterator[Mine]
        list[int] :: __getitem__(slice) -> list[int]
        re.Pattern[bytes] :: match(bytes) -> re.Match[bytes] | None
        datetime.datetime :: __sub__(datetime.datetime) -> datetime.timedelta
        datetime.datetime :: __sub__(datetime.timedelta) -> datetime.datetime
        io.TextIOWrapper :: __enter__() -> io.TextIOWrapper
        str :: nothing() -> Missing",
    );
}

#[test]
fn classes_construct() {
    check_calls(
        "pathlib.Path(str) -> pathlib.Path
        list(dict[str, int]) -> list[str]
        dict(a=1) -> dict[str, int]
        dict(list[(str, int)]) -> dict[str, int]
        collections.OrderedDict(dict[str, int]) -> collections.OrderedDict[str, int]
        collections.deque() -> collections.deque[Any]
        collections.Counter(str) -> collections.Counter[str]
        zip(list[int], str) -> zip[(int, str)]
        map(type[int], list[str]) -> map[int]
        IOError(str) -> OSError
        http.HTTPStatus(200) -> http.HTTPStatus
        enum.Enum(str, str) -> Any",
    );
}

#[test]
fn doubt_widens_the_result() {
    check_calls(
        "re.match(Any, Any) -> re.Match[str] | None | re.Match[bytes]
        os.path.join(str | bytes, Any) -> str | bytes
        os.path.basename(Any) -> Any
        os.path.basename(Mine) -> Any
        os.getenv(str, *rest) -> str | None | Any
        max(int, float) -> int | float
        max(int, Any) -> Any
        max(int, int, *rest) -> Any
        sum(list[float]) -> int | float
        statistics.mean(list[int]) -> int | float
        list(Mine) -> list[Any]
        list[int] :: __getitem__(Any) -> int | list[int]
        dict[str, float] :: get(str, 0) -> float | int
        dict[str, int] :: setdefault(str, str) -> int | str
        sorted(list[int], reverse=1) -> Any",
    );
}

#[test]
fn a_mismatch_is_sure() {
    check_calls(
        "len() -> Mismatch
        len(int) -> Mismatch
        len(Any) -> int
        len(Mine) -> int
        len(*rest) -> int
        len(str | None) -> int
        len(typing.Iterable[int]) -> int
        re.match(str, None) -> Mismatch
        re.match(str, str, colour=1) -> Mismatch
        re.match(str, str, pattern=str) -> Mismatch
        str :: startswith(1) -> Mismatch
        str :: join(list[int]) -> str
        int :: __add__(float) -> Mismatch
        list[int] :: index(str) -> int
        datetime.timedelta :: __add__(datetime.datetime) -> Mismatch",
    );
}

#[test]
fn names_are_canonical() {
    let table = "builtins.len=len IOError=OSError os.error=OSError collections.abc.Set=typing.AbstractSet
        collections.abc.Sequence=typing.Sequence typing.Type=type typing.Text=str typing.List=list
        typing.Deque=collections.deque typing.DefaultDict=collections.defaultdict typing.Counter=collections.Counter
        typing.Pattern=re.Pattern typing_extensions.Self=typing.Self typing_extensions.TypeIs=typing.TypeIs
        typing_extensions.deprecated=warnings.deprecated posixpath.join=os.path.join _io.StringIO=io.StringIO
        _heapq.heappush=heapq.heappush typing.Dict.fromkeys=dict.fromkeys typing.override warnings.deprecated os.path
        os.path.join os.path.exists sys.stdin.read os.environ.get operator.add bisect.insort random.randint re.I
        enum.auto enum.Enum collections.deque hashlib.sha256 concurrent.futures.Future decimal.Decimal
        threading.Lock threading.RLock numpy.array os.nothing";
    for row in table.split_whitespace() {
        let (name, expected) = row.split_once('=').unwrap_or((row, row));
        assert_eq!(canonical(name), expected);
    }
}

#[test]
fn shortcuts_agree_with_the_stubs() {
    for module in spelling::PLAIN_MODULES.iter().chain(&["builtins", "collections.abc", "typing", "typing_extensions"])
    {
        for name in exports(module).unwrap().iter().map(|name| format!("{module}.{name}")) {
            assert_eq!(spelling::resolved(&name), Some(canonical(&name)), "{name}");
        }
    }
}

#[test]
fn the_version_and_the_platform_decide() {
    assert!(["tomllib", "distutils.core", "os.path", "collections.abc"].into_iter().all(has_module));
    assert!(
        !["annotationlib", "os.nothing", "_typeshed", "ty_extensions", "numpy", "", "os."].into_iter().any(has_module)
    );
    assert!(["os.fork", "typing.override", "warnings.deprecated"].iter().all(|name| entity(name).is_some()));
    for name in ["os.startfile", "itertools.batched", "collections.Sequence", "Any", "_T", "function", "", "."] {
        assert_eq!(entity(name), None, "{name}");
    }
}

#[test]
fn entities_and_attributes_have_types() {
    let value = |text| Some(Entity::Value(hint(&parse(text))));
    assert_eq!(entity("os.path"), Some(Entity::Module));
    assert_eq!(entity("typing.List"), Some(Entity::Class));
    assert_eq!(entity("sys.stdin.read"), Some(Entity::Function));
    assert_eq!(entity("sys.argv"), value("list[str]"));
    assert_eq!(entity("string.digits"), value("'0123456789'"));
    assert_eq!(entity("re.I"), value("re.RegexFlag"));
    assert_eq!(entity("re.RegexFlag.ASCII"), value("re.RegexFlag"));
    assert_eq!(entity("_typeshed.StrPath"), Some(Entity::Alias(hint(&parse("str | os.PathLike[str]")))));
    for (receiver, name, expected) in [
        ("pathlib.Path", "parent", "pathlib.Path"),
        ("re.Match[bytes]", "string", "bytes"),
        ("subprocess.Popen[str]", "stdout", "typing.IO[str] | None"),
        ("os.stat_result", "st_size", "int"),
        ("urllib.parse.ParseResult", "path", "str"),
        ("argparse.Namespace", "anything", "Any"),
    ] {
        assert_eq!(attribute(&hint(&parse(receiver)), name), Some(Attribute::Value(hint(&parse(expected)))), "{name}");
    }
    assert_eq!(attribute(&Hint::named("str"), "upper"), Some(Attribute::Method));
    assert_eq!(attribute(&Hint::named("str"), "nothing"), None);
    assert!(is_subclass("json.JSONDecodeError", "ValueError") && is_subclass("list", "typing.Iterable"));
    assert!(is_subclass("int", "object") && !is_subclass("LookupError", "KeyError"));
    assert!(is_protocol("typing.Iterable") && !is_protocol("typing.Sequence"));
}

fn modules_under(directory: &str, found: &mut Vec<String>) {
    for entry in ty_vendored::file_system().read_directory(directory) {
        let path = entry.path().as_str().trim_end_matches('/');
        match path.strip_suffix(".pyi") {
            Some(stem) => found.push(stem["stdlib/".len()..].trim_end_matches("/__init__").replace('/', ".")),
            None if entry.file_type().is_directory() => modules_under(path, found),
            None => {}
        }
    }
}

#[test]
fn every_export_can_be_read_and_called() {
    let mut modules = Vec::new();
    modules_under("stdlib", &mut modules);
    modules.retain(|module| has_module(module));
    assert!(modules.len() > 600);
    let open = Arguments { is_open: true, ..Arguments::default() };
    let typed = Arguments { positional: vec![hint(&parse("list[str]"))], ..open.clone() };
    for module in modules {
        for name in exports(&module).unwrap().iter().map(|name| format!("{module}.{name}")) {
            let spelled = canonical(&name);
            assert_eq!(canonical(&spelled), spelled, "{name}");
            assert_eq!(entity(&spelled), entity(&name), "{name}");
            call(&name, &typed);
            if matches!(entity(&name), Some(Entity::Class | Entity::Function)) {
                assert!(matches!(call(&name, &open), Outcome::Returns(_)), "{name}");
            }
            let Some(Item::Class(class)) = items::find(&name) else { continue };
            assert_eq!(class.name(), spelled);
            for member in class.scope.keys() {
                call_method(&Hint::named(&spelled), member, &typed);
            }
        }
    }
}
