from collections import defaultdict
from string import Template

LETTER = Template("Dear $name, you owe $$${amount}0 since $day_1.é")
print(LETTER.substitute(name="Ann", amount=4.5, day_1=3))
print(LETTER.substitute({"name": "Bo", "amount": 2, "day_1": None}, name="Cy"))
print(LETTER.substitute(defaultdict(str)), LETTER.safe_substitute(name="Di"))
print(LETTER.get_identifiers(), LETTER.is_valid(), LETTER.template)
for text in ["$missing", "a\n b $1", "${open", "end $", "${}", "$é"]:
    template = Template(text)
    print(repr(template.safe_substitute()), template.is_valid())
    try:
        template.substitute(other=1)
    except (KeyError, ValueError) as error:
        print(type(error).__name__, error)
print(LETTER.safe_substitute({}), Template("$a$b").substitute({"a": [1]}, b=(2,)))
