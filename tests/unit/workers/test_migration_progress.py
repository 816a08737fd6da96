"""The figures are libvirt's, for a guest of 1,000 bytes of memory and 3,000 on its disk."""

import pytest

from vmq_workers.virt.reading import copied_fraction


@pytest.mark.parametrize(
    ("job", "fraction"),
    [
        ({}, 0),
        ({"data_total": 3000, "data_remaining": 1000, "memory_total": 0}, 0.5),
        ({"data_total": 3000, "data_remaining": 0, "memory_total": 0}, 0.75),
        ({"data_total": 4000, "data_remaining": 1000, "memory_total": 1000}, 0.75),
        ({"data_total": 4000, "data_remaining": 200, "memory_total": 1000}, 0.95),
    ],
)
def test_memory_counts_before_its_transfer_has_begun(job, fraction):
    assert copied_fraction(job, 1000) == pytest.approx(fraction)
