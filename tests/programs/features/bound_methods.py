class Door:
    def __init__(self, name):
        self.name = name
        self.state = "shut"
        self.actions = {"o": self.open, "s": self.shut}

    def open(self):
        self.state = "open"

    def shut(self):
        self.state = "shut"

    def notify(self, message):
        print(f"{self.name} ({self.state}) heard {message}")


front, back = Door("front"), Door("back")
heard = []
listeners = [front.notify, back.notify, heard.append]
for key in "osx":
    front.actions.get(key, back.open)()
    for listener in listeners:
        listener(key)
listeners.remove(front.notify)
print(len(listeners), heard, back.notify in listeners)
Door.notify(back, "a direct call")
scores = {"kim": 7, "lee": 9, "max": 4}
print(max(scores, key=scores.get), list(map(str.title, scores)))
join, label = "-".join, "<{}>".format
print(join(map(label, scores)))
