"""Declarative form validation, of the kind found in web frameworks."""

import string


class Invalid(Exception):
    def __init__(self, template, **params):
        super().__init__(template % params)


def length(low, high=40):
    def check(value):
        if not low <= len(value) <= high:
            raise Invalid("needs %(low)d to %(high)d characters, has %(n)d", low=low, high=high, n=len(value))

    return check


def contains(alphabet, what):
    def check(value):
        if set(value).isdisjoint(alphabet):
            raise Invalid("needs %(what)s", what=what)

    return check


class Between:
    def __init__(self, low, high):
        self.allowed = range(low, high + 1)

    def __call__(self, value):
        if value not in self.allowed:
            raise Invalid(
                "%(value)r is outside %(low)d..%(high)d", value=value, low=self.allowed[0], high=self.allowed[-1]
            )


class Field:
    def __init__(self, *validators, required=True, default=None):
        self.validators = validators
        self.required = required
        self.default = default

    def convert(self, raw):
        return raw.strip()

    def clean(self, raw):
        if not raw:
            if self.required:
                raise Invalid("is required")
            return self.default
        value = self.convert(raw)
        for validator in self.validators:
            validator(value)
        return value


class Integer(Field):
    def convert(self, raw):
        try:
            return int(super().convert(raw))
        except ValueError as exc:
            raise Invalid("%(raw)r is not a whole number", raw=raw) from exc


class Email(Field):
    def convert(self, raw):
        user, at, host = super().convert(raw).rpartition("@")
        if not (user and at and "." in host.strip(".")):
            raise Invalid("does not look like an address")
        return user + at + host.lower()


class Checkbox(Field):
    def convert(self, raw):
        return raw.casefold() in {"on", "yes", "1"}


class Form:
    fields = {}

    def __init__(self, **data):
        self.data = data
        self.errors = {}

    def is_valid(self):
        for name, field in self.fields.items():
            try:
                setattr(self, name, field.clean(self.data.get(name, "")))
                hook = getattr(self, "check_" + name, None)
                if hook:
                    hook()
            except Invalid as problem:
                self.errors[name] = str(problem)
        return not self.errors

    def __repr__(self):
        shown = ("%s=%r" % (name, getattr(self, name)) for name in self.fields if name != "password")
        return "%s(%s)" % (type(self).__name__, ", ".join(shown))


class Login(Form):
    fields = {"user": Field(length(3, 12)), "password": Field(length(8), contains(string.digits, "a digit"))}


class Signup(Login):
    taken = {"admin", "root"}
    fields = {
        **Login.fields,
        "email": Email(),
        "age": Integer(Between(13, 120), required=False),
        "news": Checkbox(required=False, default=False),
    }

    def check_user(self):
        if self.user.lower() in self.taken:
            raise Invalid("%(user)s is taken", user=self.user)

    def save(self):
        self.taken.add(self.user.lower())


REQUESTS = [
    (Signup, "user=Wren&password=tr0ub4dor&email=Wren@Example.ORG&age= 34&news=ON"),
    (Signup, "user=wren&password=password&email=wren.example.org&age=9"),
    (Signup, "user=jo&email=jo@example.org&age=forty"),
    (Signup, "user= kestrel &password=hover1234&email=k@example.net"),
    (Login, "user=Wren&password=tr0ub4dor"),
]

if __name__ == "__main__":
    for form_class, query in REQUESTS:
        form = form_class(**dict(pair.split("=", 1) for pair in query.split("&")))
        if form.is_valid():
            print("200", form)
            if hasattr(form, "save"):
                form.save()
        else:
            print("400", form_class.__name__)
            for item in form.errors.items():
                print("    %-9s %s" % item)
    print("names in use:", sorted(Signup.taken))
