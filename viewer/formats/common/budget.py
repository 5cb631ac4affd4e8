"""Keeps count of what one file unpacks to."""

from viewer.formats.common.limits import check_unpacked


class Budget:
    def __init__(self) -> None:
        self._spent = 0

    def allow_for(self, stored_bytes: int) -> None:
        """Data that is stored plainly may be widened and copied, however large it is."""
        self._spent -= 16 * stored_bytes

    def spend(self, size: int) -> None:
        """Call this before allocating `size` bytes."""
        self._spent += size
        check_unpacked(self._spent)
