import copy


class Node:
    def __init__(self):
        self.name = "n"


node = Node()
node.marks = [1]
shallow, deep = copy.copy(node), copy.deepcopy(node)
node.marks.append(2)
print(shallow.marks, deep.marks)
