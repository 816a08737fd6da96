"""When each row has room for VMs of one size, and the search for a time at which enough have."""

import math
from dataclasses import dataclass

import numpy as np

from vmq.scheduling.capacity.arrays import Floats, Ints, Rows


@dataclass(frozen=True, slots=True)
class Openings:
    """Every span in which a row has room for a first VM, for a second, and so on."""

    rows: Ints
    opens: Floats
    closes: Floats
    row_count: int

    def earliest(self, count: int, length_s: float, after: float) -> tuple[float, Floats]:
        """The first start at which `count` stay open for `length_s`, and each row's room then."""
        opens = np.maximum(self.opens, after)
        long_enough = (opens + length_s <= self.closes).nonzero()[0]
        if len(long_enough) >= count:
            opens, closes = opens[long_enough], self.closes[long_enough]
            candidates = np.sort(opens)
            too_short = np.sort(closes).searchsorted(candidates + length_s)
            enough = (np.arange(1, len(opens) + 1) - too_short >= count).nonzero()[0]
            if len(enough):
                start = float(candidates[enough[0]])
                usable = long_enough[(opens <= start) & (start + length_s <= closes)]
                room = np.bincount(self.rows[usable], minlength=self.row_count)
                return start, room.astype(np.float64)
        return math.inf, np.zeros(self.row_count)

    def before_own(self, rows: Rows, begin: float) -> "Openings":
        """Those that could serve a job earlier than its own slot, which is on `rows` at `begin`.

        The slot is still held, so an opening that reaches it is taken never to close.
        """
        is_own = np.zeros(self.row_count, np.bool_)
        is_own[rows] = True
        early = (self.opens < begin).nonzero()[0]
        early_rows, closes = self.rows[early], self.closes[early]
        closes[is_own[early_rows] & (closes >= begin)] = np.inf
        return Openings(early_rows, self.opens[early], closes, self.row_count)
