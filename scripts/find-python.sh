#!/bin/sh
# Prints a Python that is new enough, can make a virtual environment, and has the headers that
# libvirt-python is compiled against. Set PYTHON to name one.
set -eu

check='
import ensurepip, pathlib, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or not pathlib.Path(sysconfig.get_path("include"), "Python.h").exists())
'
# The distribution's comes first: it is built with optimisations that a home-made one often lacks.
for name in ${PYTHON:-/usr/bin/python3 python3 python3.14 python3.13 python3.12 python3.11}; do
    if "$name" -c "$check" 2>/dev/null; then
        command -v "$name"
        exit 0
    fi
done
echo "vmq needs Python 3.11 or later, with venv and its headers; install it, or set PYTHON" >&2
exit 1
