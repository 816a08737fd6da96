"""Choosing among the descriptors that firmware packages install."""

import json

import pytest

from vmq_workers.virt.uefi import find_builds

SECURE = ("secure-boot", "requires-smm")


@pytest.fixture
def folders(tmp_path):
    for name in ("usr", "etc"):
        (tmp_path / name).mkdir()
    return tmp_path / "usr", tmp_path / "etc"


def describe(folder, name, *features, machine="pc-q35-*", kind="raw"):
    (code := folder / name).touch()
    file = {"filename": str(code), "format": kind}
    descriptor = {
        "interface-types": ["uefi"],
        "mapping": {"device": "flash", "executable": file, "nvram-template": file},
        "targets": [{"architecture": "x86_64", "machines": [machine]}],
        "features": features,
    }
    (folder / f"{name}.json").write_text(json.dumps(descriptor))


def found(folders):
    builds = find_builds("x86_64", "pc-q35-7.2", folders)
    return [(build.variables.name, build.has_secure_boot) for build in builds]


def test_a_build_without_smm_comes_first_and_only_one_with_keys_has_secure_boot(folders):
    describe(folders[0], "40-enrolled", *SECURE, "enrolled-keys")
    describe(folders[0], "50-no-keys", *SECURE)
    describe(folders[0], "60-plain")
    assert found(folders) == [("60-plain", False), ("40-enrolled", True), ("50-no-keys", False)]


def test_what_is_masked_missing_damaged_or_for_another_machine_is_left_out(folders):
    packaged, local = folders
    for name in ("good", "masked", "missing"):
        describe(packaged, name)
    describe(packaged, "old", machine="pc-i440fx-*")
    describe(packaged, "packed", kind="qcow2")
    (local / "masked.json").touch()
    (packaged / "missing").unlink()
    (packaged / "damaged.json").write_text("{")
    assert found(folders) == [("good", False)]
