"""Seeded faults against the real control plane and workers. `docs/promises.md` explains it."""
