"""Intrinsics for loops and calls. Their code is in `lowering`."""

from viewer.kernels.records import Address, Int


def no_unrolling() -> None:
    """For the body of a loop, as `#pragma nounroll`: the remainder of an unrolled loop is one more branch."""


def call_kernel(address: Address, argument: Int) -> None:
    """Call a `standalone` kernel that takes one integer and returns nothing.

    A direct call would compile the callee again as part of its caller, and only after it.
    """
