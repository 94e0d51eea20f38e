"""Templates for a call of every builtin, method, operator and model, by group.

`$name` is an argument from `calls_values.py`. `$list_str` fixes the type of a container's items, and `$list!` is an
argument whose state afterwards is compared too. A template that gives an iterator runs it.
"""


def calls(prefix: str, names: str, *arguments: str, then: str = "{}") -> list[str]:
    return [then.format(f"{prefix}{name}({each})") for name in names.split() for each in arguments or [""]]


def lazy(prefix: str, names: str, *arguments: str) -> list[str]:
    """An iterator that goes straight into `list` is fused with it, and one that is kept is not."""
    forms = "list({})", "(next(kept := {}), list(kept))"
    return [template for form in forms for template in calls(prefix, names, *arguments, then=form)]


def endless(prefix: str, names: str, *arguments: str) -> list[str]:
    return calls(prefix, names, *arguments, then="list(itertools.islice({}, 4))")


def fields(owner: str, names: str) -> list[str]:
    return [f"{owner}.{name}" for name in names.split()]


def operators(symbols: str, *operands: str) -> list[str]:
    return [pair.replace(", ", f" {symbol} ") for symbol in symbols.split() for pair in operands]


def lines(text: str) -> list[str]:
    return [template.strip() for line in text.strip().split("\n") for template in line.split(" ; ")]


ARITHMETIC, ORDER, BITS = "+ - * / // %", "== != < <= > >=", "& | ^"

NUMBERS = [
    *operators(f"{ARITHMETIC} {ORDER}", "$int, $int", "$real, $real", "$any, $any"),
    *operators(BITS, "$int, $int", "$bool, $bool"),
    *operators("<< >> **", "$int, $size"),
    *calls("", "abs round int float bool str repr", "$real", "$int", "$any"),
    *calls("", "int float", "", "$numeral", "$numeral", "$bytes"),
    *calls("", "divmod pow min max", "$real, $real", "$int, $small"),
    *calls("", "hex oct bin", "$int"),
    *calls("$int.", "bit_length bit_count conjugate as_integer_ratio"),
    *calls("$float.", "is_integer hex as_integer_ratio"),
    *lines("""
        -$real ; +$real ; ~$int ; not $any ; $real ** $real ; $any and $any ; $any or $any ; $int.real
        round($real, $bound) ; round($int, ndigits=$small) ; pow($int, $int, $int) ; pow($int, exp=$small, mod=$int)
        int($numeral, $base) ; int($numeral, base=$base) ; int($bytes, $base) ; chr($code) ; ord($str) ; ord($bytes)
        isinstance($any, $class) ; callable($any) ; hash($any) == 0.5 ; len($any) ; ascii($any) ; int($real ** 0.5)
    """),
]

MATH = [
    *calls("math.", "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh", "$real"),
    *calls("math.", "asinh acosh atanh erf erfc degrees radians fabs modf frexp isnan isinf isfinite", "$real"),
    *calls("math.", "floor ceil trunc log log2 log10 sqrt", "$float", "$int", "$number"),
    *calls("math.", "cbrt gamma ulp", "$real"),
    *calls("math.", "pow atan2 copysign fmod log hypot isclose remainder", "$real, $real"),
    *calls("math.", "gcd lcm", "", "$int", "$int, $int", "$int, $int, $int"),
    *calls("math.", "comb perm", "$size, $size", "$int, $small"),
    *calls("math.", "fsum prod", "$list_real", "$iterable"),
    *lines("""
        math.isqrt($int) ; math.factorial($size) ; math.perm($size) ; math.perm($size, $bound) ; math.ldexp($real, $int)
        math.isclose($real, $real, rel_tol=$real) ; math.isclose($real, $real, abs_tol=$real) ; math.hypot()
        math.hypot($real, $real, $real) ; math.dist($list_real, $list_real) ; math.dist($iterable, $iterable)
        math.dist(($real, $real), ($real, $real)) ; math.prod($list_real, start=$real) ; math.pi + math.e * math.tau
    """),
]


def searches(text: str, piece: str) -> list[str]:
    """What `str` and `bytes` share."""
    windows = piece, f"{piece}, $bound", f"{piece}, $bound, $bound"
    return [
        *calls(f"{text}.", "find rfind index rindex count startswith endswith", *windows),
        *calls(f"{text}.", "startswith endswith", f"({piece}, {piece})"),
        *calls(f"{text}.", "removeprefix removesuffix partition rpartition", piece),
        *calls(f"{text}.", "strip lstrip rstrip", "", piece, "None"),
        *calls(f"{text}.", "split rsplit", "", piece, f"{piece}, $index", "None, $index", "maxsplit=$index"),
        *calls(f"{text}.", "ljust rjust center", "$size", f"$size, {piece}"),
        *calls(f"{text}.", "replace", f"{piece}, {piece}", f"{piece}, {piece}, $index"),
        *calls(f"{text}.", "lower upper title capitalize swapcase splitlines expandtabs"),
        *calls(f"{text}.", "isalpha isalnum isdigit isspace isascii islower isupper istitle"),
        *operators(f"+ in {ORDER}", f"{piece}, {text}"),
        *calls("", "len repr str list sorted max", text),
        *(f"{text}.zfill($size)", f"{text}.splitlines($bool)", f"{text}.join($iterable)", f"{text} * $size"),
        *(f"{text}[$index]", f"{text}[$bound:$bound]", f"{text}[$bound:$bound:$bound]"),
    ]


TEXT = [
    *searches("$str", "$word"),
    *calls("$str.", "casefold isnumeric isdecimal isidentifier isprintable"),
    *calls("$str.", "encode", "", "$encoding", "$encoding, $errors", "errors=$errors"),
    *lines("html.escape($str) ; html.escape($str, quote=$bool) ; string.capwords($str)"),
    *lines("$word.join($list_str) ; $word in string.printable ; $str.strip(string.punctuation) ; json.loads($json)"),
]

BYTES = [
    *searches("$bytes", "$piece"),
    *calls("$bytes.", "decode", "", "$encoding", "$encoding, $errors", "errors=$errors"),
    *calls("$bytes.", "find count index", "$int"),
    *calls("", "bytes", "", "$size", "$bytes", "$list_int", "$iterable", "$any", "$str, $encoding"),
    *calls("$int.", "to_bytes", "", "$size", "$size, $order", "$size, byteorder=$order, signed=$bool"),
    *calls("int.", "from_bytes", "$bytes", "$bytes, $order", "$bytes, $order, signed=$bool", "$list_int, $order"),
    *lines("$piece.join($list_bytes) ; $bytes.hex() ; bytes.fromhex($hex) ; $int in $bytes ; str($bytes, $encoding)"),
]

FORMAT = [
    *calls("", "format", "$any", "$int, $spec", "$float, $spec", "$str, $spec", "$any, $spec", "$decimal, $spec"),
    *calls("", "repr str", "$list", "$tuple", "$fixed", "$mapping", "$single", "$deque", "$range"),
    *lines("""
        $percent % $any ; $percent % ($real,) ; $percent % ($any, $any) ; $braces.format($any) ; f"{$any}{$any!r}"
        $braces.format($real, $any, x=$any) ; f"{$real:{$spec}}" ; f"{$real:{$size}.{$size}f}" ; f"{$int:>{$size}}"
        f"{$real:.2f}" ; f"{$any:5}" ; f"{$int:,d}" ; f"{$str!a:.2}" ; format($date, $spec) ; format($fraction, $spec)
    """),
]

SEQUENCES = [
    *calls("$list!.", "append remove count index", "$item"),
    *calls("$list!.", "pop clear copy reverse sort"),
    *calls("$sequence.", "index", "$item", "$item, $bound", "$item, $bound, $bound"),
    *calls("", "list tuple sorted sum min max any all len bool", "$iterable", "$list"),
    *calls("", "sorted min max", "$iterable, key=$key"),
    *calls("", "min max", "$iterable, default=$item", "$item, $item, $item", "$item, $item, key=$key"),
    *operators(f"+ {ORDER}", "$list, $list", "$tuple, $tuple", "$fixed, $fixed", "$sequence, $sequence"),
    *calls("", "range", "$small", "$small, $small", "$small, $small, $size", then="list({})"),
    *lines("""
        $list!.pop($index) ; $list!.insert($index, $item) ; $list!.extend($iterable) ; $sequence.count($item)
        $list!.sort(key=$key, reverse=$bool) ; sorted($iterable, reverse=$bool) ; sum($iterable, $item)
        sum($list_real, start=$real) ; $sequence[$index] ; $sequence[$bound:$bound] ; $sequence[$bound:$bound:$bound]
        $sequence * $size ; $size * $sequence ; $item in $iterable ; $any in $sequence ; $list![$index] = $item
        $list![$bound:$bound] = $iterable ; $list![$bound:$bound:$bound] = $list ; del $list![$index]
        del $list![$bound:$bound] ; del $list![$bound:$bound:$bound] ; $list! += $iterable ; $list! *= $size
        u, v = $iterable ; u, *v = $iterable ; [*$iterable, $item] ; len(range($int, $int, $int))
        range($int, $int, $int)[$index] ; $real in range($int, $int, $int)
    """),
]

TABLES = [
    *calls("$mapping!.", "get pop setdefault", "$item", "$item, $small"),
    *calls("$mapping!.", "popitem clear copy"),
    *calls("$mapping.", "keys values items", then="list({})"),
    *calls("$set!.", "add remove discard", "$item"),
    *calls("$single!.", "pop clear copy"),
    *calls("$keys.", "union intersection difference symmetric_difference", "$keys", "$iterable"),
    *calls("$keys.", "issubset issuperset isdisjoint", "$keys", "$iterable"),
    *calls("$set!.", "update intersection_update difference_update symmetric_difference_update", "$iterable"),
    *operators(f"{BITS} - {ORDER}", "$keys, $keys", "$dict.keys(), $set"),
    *operators("|= &= -= ^=", "$set!, $keys"),
    *operators("== | <", "$mapping, $mapping"),
    *calls("", "set frozenset dict dict.fromkeys", "", "$iterable", "$mapping"),
    *lines("""
        $mapping![$item] ; $mapping![$item] = $small ; $mapping![$item] += 1 ; del $mapping![$item] ; $any in $mapping
        $any in $keys ; $mapping!.update($dict) ; $dict! |= $dict ; dict(zip($iterable, $iterable)) ; len($keys)
        dict.fromkeys($iterable, $any) ; {**$dict, $item: 0} ; dict($dict, x=$small) ; list(reversed($mapping))
        (lambda u, v=1: u)(*$list) ; (lambda u=0, x=1: x)(**$dict) ; (lambda *u, **v: (u, v))(*$list, **$dict)
        {tuple($list): 1}[tuple($list)] ; {frozenset($list_int): 1}[frozenset($list_int)]
    """),
]

COLLECTIONS = [
    *calls("$deque!.", "append appendleft remove count index", "$item"),
    *calls("$deque!.", "pop popleft clear copy reverse rotate"),
    *calls("$deque!.", "extend extendleft", "$iterable"),
    *calls("$counter!.", "update subtract", "$iterable", "$mapping"),
    *calls("$counter.", "most_common", "", "$bound", "n=$bound"),
    *operators(f"+ - | & {ORDER}", "$counter, $counter"),
    *operators("+= -= |= &=", "$counter!, $counter"),
    *operators("+ == <", "$deque, $deque"),
    *calls("", "deque Counter OrderedDict", "", "$iterable", "$mapping"),
    *calls("$ordered!.", "move_to_end", "$item", "$item, $bool", "$item, last=$bool"),
    *calls("heapq.", "heappush heapreplace heappushpop", "$list!, $item"),
    *calls("heapq.", "heappop heapify", "$list!"),
    *calls("copy.", "copy deepcopy", "$list", "$mapping", "[$list, $list]", "[$list] * 2", "{1: $list, 2: $list}"),
    *calls("heapq.", "nsmallest nlargest", "$size, $iterable", "$size, $iterable, key=$key"),
    *calls("bisect.", "bisect bisect_left bisect_right", "$sequence, $item", "$list, $item, $index, $bound"),
    *calls("bisect.", "bisect_left", "$list, $item, key=$key", "$list, $any"),
    *calls("bisect.", "insort insort_left insort_right", "$list!, $item"),
    *lines("""
        deque($iterable, $bound) ; deque($iterable, maxlen=$bound).maxlen ; $deque!.rotate($index) ; $deque[$index]
        $deque!.insert($index, $item) ; $deque![$index] = $item ; del $deque![$index] ; $counter.total() ; -$counter
        list($counter.elements()) ; $ordered!.popitem($bool) ; $ordered!.popitem(last=$bool) ; $ordered == $ordered
    """),
]

ITERATORS = [
    *lazy("", "enumerate reversed iter zip", "$iterable"),
    *lazy("", "zip", "$iterable, $iterable", "$iterable, $iterable, strict=$bool", "$list, $iterable, $sequence"),
    *lazy("itertools.", "accumulate", "$iterable", "$iterable, $binary", "$iterable, initial=$item"),
    *lazy("itertools.", "chain product", "", "$iterable", "$iterable, $iterable", "$list, $iterable, $list"),
    *lazy("itertools.", "islice", "$iterable, $bound", "$iterable, $bound, $bound", "$list, $bound, $bound, $bound"),
    *lazy("itertools.", "takewhile dropwhile filterfalse", "$test, $iterable"),
    *lazy("itertools.", "compress zip_longest", "$iterable, $iterable"),
    *lazy("itertools.", "permutations combinations combinations_with_replacement", "$iterable, $size"),
    *lazy("itertools.", "pairwise permutations", "$iterable"),
    *lazy("", "map", "$key, $iterable", "$binary, $iterable, $iterable"),
    *lazy("", "filter", "$test, $iterable"),
    *lazy("itertools.", "chain.from_iterable", "[$iterable, $list]", "$iterable"),
    *lazy("itertools.", "starmap", "$binary, zip($list, $list)"),
    *endless("itertools.", "count", "", "$real", "$real, $real", "$any", "step=$number"),
    *endless("itertools.", "repeat", "$any", "$any, $size", "$any, times=$bound"),
    *endless("itertools.", "cycle", "$iterable"),
    *calls("functools.", "reduce", "$binary, $iterable", "$binary, $iterable, $item"),
    *calls("operator.", "add sub mul truediv floordiv mod lt le eq ne ge gt", "$item, $item"),
    *calls("operator.", "pow and_ or_ xor lshift rshift", "$int, $size"),
    *calls("operator.", "neg not_", "$any"),
    *lines("""
        next(iter($iterable)) ; next(iter($iterable), $any) ; next(enumerate($iterable, $int)) ; list(zip(*$list))
        next(zip($iterable, $iterable)) ; next(zip($list, $list, $iterable, strict=$bool)) ; next(reversed($sequence))
        list(enumerate($iterable, start=$int)) ; list(itertools.product($iterable, repeat=$size))
        next(kept := itertools.groupby($iterable))[0]
        list(itertools.zip_longest($iterable, $list, fillvalue=$any)) ; list(itertools.permutations($list, $bound))
        [(k, list(g)) for k, g in itertools.groupby($iterable)] ; [k for k, _ in itertools.groupby($iterable, $key)]
        [list(g) for _, g in list(itertools.groupby($list))] ; operator.getitem($sequence, $index)
        operator.contains($iterable, $item) ; operator.itemgetter($index)($sequence)
        functools.partial($binary, $item)($item) ; bool(itertools.chain($any)) ; bool(itertools.cycle($any))
    """),
]

DECIMALS = [
    *operators(f"{ARITHMETIC} {ORDER}", "$decimal, $decimal", "$decimal, $int", "$int, $decimal", "$decimal, $number"),
    *calls("", "Decimal", "", "$numeral", "$numeral", "$real", "$any"),
    *calls("", "abs round int float bool str math.floor math.ceil math.trunc", "$decimal"),
    *calls("$decimal.", "is_finite is_infinite is_nan is_zero sqrt normalize"),
    *calls("$decimal.", "quantize", "$unit", "$unit", "$unit, $rounding", "$unit, rounding=$rounding"),
    *lines("""
        -$decimal ; +$decimal ; $decimal ** $size ; $decimal ** $decimal ; round($decimal, $bound) ; $float < $decimal
        divmod($decimal, $decimal) ; $decimal / $decimal * $decimal ; $decimal * $decimal - $decimal
    """),
]

FRACTIONS = [
    *operators(f"{ARITHMETIC} {ORDER}", "$fraction, $fraction", "$fraction, $number", "$real, $fraction"),
    *calls("", "Fraction", "", "$numeral", "$numeral", "$number", "$any", "$int, $int", "$number, $number"),
    *calls("", "abs round int float bool str math.floor math.ceil math.trunc", "$fraction"),
    *fields("$fraction", "numerator denominator as_integer_ratio() limit_denominator() limit_denominator($size)"),
    *lines("-$fraction ; $fraction ** $size ; $fraction ** $fraction ; round($fraction, $bound)"),
]

CALENDAR = "year month day toordinal() weekday() isoweekday() isoformat() strftime($dateformat)"
CLOCK = "hour minute second microsecond tzinfo"
DATES = [
    *fields("$date", CALENDAR),
    *fields("$moment", f"{CALENDAR} {CLOCK} date() time() isoformat($word)"),
    *fields("$time", f"{CLOCK} isoformat() strftime($dateformat)"),
    *fields("$duration", "days seconds microseconds total_seconds()"),
    *operators(f"- {ORDER}", "$date, $date", "$moment, $moment", "$time, $time", "$date, $moment", "$moment, $date"),
    *operators("+ -", "$date, $duration", "$moment, $duration", "$duration, $date", "$duration, $moment"),
    *operators(f"{ARITHMETIC} {ORDER}", "$duration, $duration", "$duration, $real"),
    *calls("", "str bool format", "$date", "$moment", "$time", "$duration"),
    *calls("", "format", "$moment, $dateformat", "$time, $dateformat"),
    *calls("", "date datetime.datetime", "$year, $month, $day"),
    *calls("", "time", "", "$tick, $tick", "$tick, $tick, $tick, $tick", "$tick, tzinfo=$zone"),
    *calls("", "timedelta", "$real", "$int, $int, $int", "hours=$real, minutes=$real", "weeks=$int", "seconds=$real"),
    *calls("", "timedelta", "milliseconds=$real, microseconds=$real"),
    *calls("", "date.fromisoformat datetime.datetime.fromisoformat", "$datetext"),
    *calls("$date.", "replace", "$year", "month=$month", "day=$day", "$year, $month, $day"),
    *calls("$moment.", "replace", "$year", "day=$day", "hour=$tick, second=$tick", "tzinfo=$zone"),
    *calls("", "date.today datetime.datetime.today datetime.datetime.now datetime.datetime.utcnow", then="{}.year > 1"),
    *lines("""
        -$duration ; abs($duration) ; $real * $duration ; date.min ; date.max ; date.fromordinal($ordinal)
        datetime.datetime(2024, 2, $day, $tick, $tick, $tick, $tick) ; datetime.datetime(2024, 1, 1, tzinfo=$zone)
        datetime.datetime.combine($date, $time) ; datetime.datetime.strptime($datetext, $dateformat)
        datetime.datetime.now($zone).tzinfo is None ; divmod($duration, $duration) ; $date == $any
    """),
]

PATHS = [
    *calls("os.path.", "isabs basename dirname split splitext normpath", "$pathlike"),
    *calls("os.path.", "join", "$pathlike", "$pathlike, $pathlike", "$pathlike, $pathlike, $pathlike"),
    *calls("", "Path PurePath PurePosixPath", "", "$pathlike", "$pathlike, $pathlike", "$path, $pathtext, $pathtext"),
    *fields("$path", "parts name suffix suffixes stem parent parent.parent as_posix() is_absolute()"),
    *calls("$path.", "with_name with_stem with_suffix", "$pathtext"),
    *calls("$path.", "with_name with_stem with_suffix", "$pathtext", then="{}.parts"),
    *calls("$path.", "joinpath is_relative_to relative_to", "$pathlike", "$pathlike, $pathlike"),
    *operators("/ == <", "$path, $pathlike", "$pathtext, $path", "$path, $any"),
    *calls("", "str bool os.fspath", "$path"),
    *lines("$path.parents[$index] ; len($path.parents) ; list($path.parents) ; $path in $path.parents"),
]

PATTERNS = [
    *calls("re.", "search match fullmatch findall split", "$pattern, $subject"),
    *calls("re.compile($pattern).", "search match fullmatch findall split", "$subject", "$subject, $index"),
    *calls("re.", "sub subn", "$pattern, $replacement, $subject", "$pattern, $replacement, $subject, count=$index"),
    *calls("re.search($pattern, $subject).", "group start end span", "", "$group"),
    *calls("re.match($pattern, $subject).", "groups groupdict", "", "$word"),
    *calls("", "int float", "re.search($pattern, $subject)[$group]"),
    *lines("""
        [m.span() for m in re.finditer($pattern, $subject)] ; re.split($pattern, $subject, maxsplit=$index)
        next(kept := re.finditer($pattern, $subject)).group()
        re.findall($pattern, $subject, re.IGNORECASE) ; re.escape($str) ; re.search($word, $subject)
    """),
]

RANDOM = [
    *calls("random.", "uniform gauss", "$real, $real"),
    *calls("random.", "randrange", "$int", "$int, $int", "$int, $bound, $int"),
    *calls("random.", "choices", "$sequence", "$iterable, k=$size", "$list, $list_real", "$list, weights=$iterable"),
    *lines("""
        random.random() ; random.getrandbits($size) ; random.randint($int, $int) ; random.choice($iterable)
        random.shuffle($list!) ; random.sample($iterable, $size) ; random.sample($list, k=$size)
    """),
]

STATISTICS = calls(
    "statistics.",
    "mean fmean median median_low median_high mode variance pvariance stdev pstdev",
    *("$list_real", "$list_real", "$iterable"),
)

GROUPS = {
    "numbers": NUMBERS,
    "math": MATH,
    "text": TEXT,
    "bytes": BYTES,
    "format": FORMAT,
    "sequences": SEQUENCES,
    "tables": TABLES,
    "collections": COLLECTIONS,
    "iterators": ITERATORS,
    "decimals": DECIMALS,
    "fractions": FRACTIONS,
    "dates": DATES,
    "paths": PATHS,
    "patterns": PATTERNS,
    "random": RANDOM,
    "statistics": STATISTICS,
}
