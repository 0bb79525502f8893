from exercise.reference import Reference


class NoLookahead(Reference):
    """The step follows the velocity alone.

    That is classical momentum. Nesterov's method applies the momentum once more, to look ahead.
    """

    def direction(self, velocity, g, momentum):
        return velocity
