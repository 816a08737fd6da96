import pytest

from tests.fakes.orders import make_vm
from vmq.messaging.envelopes import BadMessage, open_order, read_envelope, seal, signing_key
from vmq.messaging.orders import Action, Details, Order
from vmq.model.commands import Command
from vmq.model.vms import ImageFormat, ImageRef

KEY = signing_key("the host's token")
VM = make_vm(
    ImageRef("0" * 64, ImageFormat.RAW, 512),
    user_data="secret data",
    command=Command(argv=("deploy", "secret argument"), env={"KEY": "secret variable"}),
)
ORDER = Order(
    host="a",
    incarnation=1,
    operation=3,
    number=2**62,
    action=Action.START,
    vm=VM,
    details=Details(password="secret"),
)


def test_an_order_arrives_as_it_was_sent():
    assert open_order(seal("a", KEY, ORDER), KEY) == ORDER


def test_an_order_prints_no_secret():
    assert "secret" not in f"{ORDER} {ORDER!r}"


@pytest.mark.parametrize(
    "message",
    [
        seal("a", signing_key("another host's token"), ORDER),
        seal("a", KEY, ORDER).replace('"start"', '"destroy"'),
        seal("a", KEY, ORDER).replace('"host":"a"', '"host":"b"', 1),
        seal("a", KEY, []),
    ],
    ids=["another key", "another action", "another host", "reports"],
)
def test_an_order_that_was_not_sent_so_is_refused(message):
    with pytest.raises(BadMessage):
        open_order(message, KEY)


@pytest.mark.parametrize("message", ["", "{}", "\ud800", '{"body":' + "[" * 100_000, None])
def test_what_is_no_envelope_is_refused(message):
    with pytest.raises(BadMessage):
        read_envelope(message)
