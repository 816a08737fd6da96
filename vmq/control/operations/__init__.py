"""What can be done to one VM. Each kind of operation is a `Handler`, in its own file of `kinds`."""

import importlib
import pkgutil

from vmq.control.operations import kinds

for _module in pkgutil.iter_modules(kinds.__path__):  # a handler is registered as it is defined
    importlib.import_module(f"{kinds.__name__}.{_module.name}")
