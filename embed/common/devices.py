"""Where torch computes."""

import torch


def usable_device(name: str) -> torch.device | None:
    """The device of that name, if it works here. `auto` is CUDA where there is one, and else the CPU."""
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        return None
    return device
