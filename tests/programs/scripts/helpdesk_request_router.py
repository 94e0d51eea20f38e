"""A miniature web framework and a help desk built on it, exercised without any network."""

import functools
import itertools
from dataclasses import asdict, dataclass, field
from enum import IntEnum


class Status(IntEnum):
    OK = 200
    CREATED = 201
    BAD_REQUEST = 400
    FORBIDDEN = 403
    NOT_FOUND = 404
    SERVER_ERROR = 500

    @property
    def phrase(self):
        return self.name.replace("_", " ").title()


class HttpError(Exception):
    def __init__(self, status, detail=None):
        super().__init__(detail or status.phrase)
        self.status = status


class Request:
    def __init__(self, method, url, **headers):
        self.method = method
        self.path, _, query = url.partition("?")
        self.query = dict(pair.split("=", 1) for pair in query.replace("+", " ").split("&") if pair)
        self.headers = headers


class App:
    def __init__(self):
        self.routes = []
        self.middleware = []

    def route(self, pattern, method="GET"):
        def decorator(view):
            self.routes.append((method, pattern.split("/"), view))
            return view

        return decorator

    def use(self, layer):
        self.middleware.append(layer)
        return layer

    def dispatch(self, request):
        parts = request.path.split("/")
        for method, pattern, view in self.routes:
            if method != request.method or len(pattern) != len(parts):
                continue
            params = {}
            for expected, actual in zip(pattern, parts):
                if expected.startswith("<") and actual.isdigit():
                    params[expected[1:-1]] = int(actual)
                elif expected != actual:
                    break
            else:
                result = view(request, **params)
                return result if isinstance(result, tuple) else (Status.OK, result)
        raise HttpError(Status.NOT_FOUND)

    def __call__(self, *args, **kwargs):
        handler = self.dispatch
        for layer in reversed(self.middleware):
            handler = functools.partial(layer, handler)
        return handler(Request(*args, **kwargs))


@dataclass
class Ticket:
    id: int
    title: str
    author: str
    notes: list = field(default_factory=list)


app = App()
tickets = {}
ids = itertools.count(1)


@app.use
def catch_errors(call_next, request):
    try:
        return call_next(request)
    except HttpError as error:
        return error.status, {"error": str(error)}
    except Exception as error:
        return Status.SERVER_ERROR, {"error": repr(error)}


@app.use
def identify(call_next, request):
    if "user" in request.headers:
        request.user = request.headers["user"].lower()
    return call_next(request)


def signed_in(view):
    @functools.wraps(view)
    def guarded(request, **params):
        if not hasattr(request, "user"):
            raise HttpError(Status.FORBIDDEN, f"{view.__name__} needs a user")
        return view(request, **params)

    return guarded


@app.route("/tickets", method="POST")
@signed_in
def create(request):
    if not (title := request.query.get("title")):
        raise HttpError(Status.BAD_REQUEST, "a title is required")
    ticket = Ticket(next(ids), title, request.user)
    tickets[ticket.id] = ticket
    return Status.CREATED, asdict(ticket)


@app.route("/tickets/<number>/notes", method="POST")
@signed_in
def annotate(request, number):
    tickets[number].notes.append("{}: {text}".format(request.user, **request.query))
    return len(tickets[number].notes)


@app.route("/tickets")
def listing(request):
    return [t for t in tickets.values() if request.query.get("q", "") in t.title]


if __name__ == "__main__":
    print("views:", [view.__name__ for _, _, view in app.routes])
    for verb, url, headers in [
        ("POST", "/tickets?title=printer+jam", {"user": "Ines"}),
        ("POST", "/tickets?title=no+coffee", {}),
        ("POST", "/tickets", {"user": "Raj"}),
        ("POST", "/tickets?title=slow+laptop", {"user": "Raj"}),
        ("POST", "/tickets/1/notes?text=tray+two", {"user": "Raj"}),
        ("POST", "/tickets/9/notes?text=hello", {"user": "Raj"}),
        ("GET", "/tickets?q=jam", {}),
        ("GET", "/tickets/one/notes", {}),
    ]:
        status, body = app(verb, url, **headers)
        print(f"{verb} {url}\n    {status:d} {status.phrase} {body}")
