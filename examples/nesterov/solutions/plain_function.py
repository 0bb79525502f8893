def nesterov_step(p, g, velocity, lr, momentum):
    velocity = momentum * velocity + g
    return p - lr * (g + momentum * velocity), velocity
