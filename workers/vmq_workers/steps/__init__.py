"""The steps of the chains: every function in this package that is marked `@step`.

A step may be cut off and run again at any point, so it reads libvirt's state and does only what is
still missing.
"""

from importlib import import_module
from pkgutil import iter_modules

from vmq_workers.steps.registry import STEPS

__all__ = ["STEPS"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
