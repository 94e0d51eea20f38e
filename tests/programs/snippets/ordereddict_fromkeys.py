from collections import OrderedDict

print(list(OrderedDict.fromkeys("aba")))
