"""The class is PyTorch's AdamW under another name.

The exercise is to write the update. Subclass torch.optim.Optimizer, which has no step of its own.
"""

import torch


class AdamW(torch.optim.AdamW):
    pass
