"""Flower, which shows the workers and each chain's steps from their task events."""

from flower.app import Flower
from flower.options import default_options
from flower.urls import settings as tornado_settings

from vmq.local.addresses import is_loopback
from vmq.messaging.celery_app import make_celery
from vmq.model.errors import Refused
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings


def run(settings: ControlSettings) -> None:
    own, options = settings.flower, default_options
    login = own.login.get_secret_value() if own.login else None
    if login is None and not is_loopback(own.listen):
        raise BadSettings(
            f'Flower on {own.listen} needs a login; set login = "USER:PASSWORD" under [flower]'
        )
    if login is not None and not all(login.partition(":")):
        raise BadSettings('flower.login must be written "USER:PASSWORD"')
    options.address, options.port = own.listen, own.port
    options.basic_auth = [login] if login else []
    # Remote control is off: the workers always send their events, and take no commands.
    options.enable_events = False
    options.read_only = True
    options.max_tasks = own.max_tasks
    celery = make_celery(settings.broker_url.get_secret_value())
    flower = Flower(capp=celery, options=options, **tornado_settings)
    try:
        flower.start_http_server()
    except OSError as error:
        raise Refused(
            f"Flower cannot listen on {own.listen}:{own.port}: {error.strerror}"
        ) from None
    print(f"Flower is at http://{own.listen}:{own.port}", flush=True)
    flower.start()
