"""Usage"""


class A:
    """doc"""


print(__doc__, A.__doc__)
