"""Everything in vmq that relies on Celery's or kombu's internals.

`tests/integration/messaging/test_celery_contract.py` has a test for each assumption made here.
Run it before raising the caps on celery and kombu in pyproject.toml.
"""
