"""The former names of the types in `embed.common.arrays`."""

from embed.common.arrays import Flags as Mask
from embed.common.arrays import Floats
from embed.common.arrays import Ints as Rows

__all__ = ["Floats", "Mask", "Rows"]
