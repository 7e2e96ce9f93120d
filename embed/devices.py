"""The former place of `embed.common.devices`."""

from embed.common.devices import usable_device as usable_device
