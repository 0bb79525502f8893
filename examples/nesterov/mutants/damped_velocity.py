from exercise.reference import Reference


class DampedVelocity(Reference):
    """The velocity is an average of the gradients.

    Adam averages, but SGD adds the whole gradient, so these steps are too short.
    """

    def velocity(self, velocity, g, momentum):
        return momentum * velocity + (1 - momentum) * g
