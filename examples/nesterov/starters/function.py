def nesterov_step(p, g, velocity, lr, momentum):
    """Return (new_p, new_velocity) after one step of torch.optim.SGD with nesterov=True."""
    raise NotImplementedError
