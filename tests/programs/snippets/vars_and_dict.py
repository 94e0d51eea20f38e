class A:
    def __init__(self):
        self.x = 1


print(vars(A()), A().__dict__)
