from tests.lab.bare_guest import bare_guest
from vmq.model.tick import tick_image


def test_tick_counts_in_hexadecimal_until_the_power_button(tmp_path):
    disk = tmp_path / "tick.raw"
    disk.write_bytes(tick_image())

    with bare_guest(tmp_path, f"file={disk},format=raw", memory_mib=2) as guest:
        guest.wait_for_output("tick 00000011\n")
        assert guest.press_power_button() == 0

    lines = guest.console().splitlines()
    assert lines == [f"tick {count:08x}" for count in range(len(lines))]
