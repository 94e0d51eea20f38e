class A:
    def __init__(self, **k):
        super().__init__(**k)


A()
