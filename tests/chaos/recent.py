class Recent:
    """Things that writers believe they can still act on, each by its id. Threads share it."""

    def __init__(self):
        self._things = {}

    def add(self, id_, details=None):
        if id_:
            self._things[id_] = details

    def details(self, id_):
        return self._things.get(id_)

    def pick(self, random):
        """The newest are the likeliest to be ending, or to be another writer's choice too."""
        known = list(self._things)
        return known and random.choice(known[-random.choice([5, len(known)]) :])

    def forget(self, id_, *, if_=True):
        if if_:
            self._things.pop(id_, None)
