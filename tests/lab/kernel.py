"""The distribution's kernel, with an initrd of busybox and the modules that a machine needs.

Building them takes apt's package lists, but not root.
"""

import platform
import re
import shutil

from tests.lab.programs import run

_DECOMPRESSORS = {".ko": ("cat",), ".xz": ("xz", "-dc"), ".zst": ("zstd", "-dc")}

KERNEL_ARGUMENTS = (
    "console=ttyS0 quiet loglevel=2 panic=-1 no_timer_check tsc=reliable nokaslr mitigations=off "
    "cryptomgr.notests init_on_alloc=0 audit=0 edd=off"
)


def kernel_and_initrd(scratch, package_by_distribution, drivers, root):
    """The initrd holds the folder `root`, to which `/bin/busybox` and `/modules` are added."""
    package = package_by_distribution[platform.freedesktop_os_release()["ID"]]
    packages = _unpack(scratch, "busybox-static", *_kernel_packages(package))
    [kernel] = packages.glob("boot/vmlinuz-*")
    [busybox] = packages.glob("**/bin/busybox")

    for folder in ("bin", "modules"):
        (root / folder).mkdir()
    shutil.copy(busybox, root / "bin")
    for position, module in enumerate(_modules(packages, drivers)):
        (root / "modules" / f"{position:02}.ko").write_bytes(module)

    # Reading the archive uncompressed is quicker than unpacking it under emulation.
    initrd = scratch / "initrd"
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    run(busybox, "cpio", "-o", "-H", "newc", "-R", "0:0", "-F", initrd, input=names, cwd=root)
    return kernel, initrd


def _kernel_packages(package):
    """The current kernel, with its modules where those are a package of their own."""
    names = [package]
    for name in names:
        dependencies = run("apt-cache", "depends", "--important", name)
        names += re.findall(r"Depends: (linux-(?:image|binary|modules)-\d\S+)", dependencies)
    return names[1:]


def _unpack(scratch, *names):
    run("apt-get", "download", *names, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "--extract", package, scratch / "packages")
    return scratch / "packages"


def _modules(packages, drivers):
    """The drivers that the kernel has as modules, each after those that it depends on."""
    paths = {path.name.split(".")[0].replace("-", "_"): path for path in packages.rglob("*.ko*")}
    ordered = {}

    def add(name):
        if name in paths and name not in ordered:
            module = run(*_DECOMPRESSORS[paths[name].suffix], paths[name], text=False)
            for dependency in re.search(rb"\0depends=([^\0]*)", module)[1].decode().split(","):
                add(dependency.replace("-", "_"))
            ordered[name] = module

    for driver in drivers:
        add(driver)
    return ordered.values()
