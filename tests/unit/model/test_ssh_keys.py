"""Public keys as ssh-keygen writes them, and what people give in their place."""

import base64
import textwrap

import pytest

from tests.lab.programs import run
from tests.lab.ssh_keys import ADA_KEY, BO_KEY
from vmq.model.errors import Invalid
from vmq.model.ssh_keys import public_keys


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for kind, bits in (("rsa", 2048), ("ecdsa", 384), ("ed25519", 256)):
        run("ssh-keygen", "-t", kind, "-b", bits, "-N", "", "-C", "Bo's PC", "-f", folder / kind)
    run("ssh-keygen", "-s", folder / "ed25519", "-I", "bo", folder / "ecdsa.pub")
    return folder


@pytest.mark.parametrize("name", ["rsa", "ecdsa", "ed25519", "ecdsa-cert"])
def test_a_key_is_taken_whole_and_never_cut_short(folder, name):
    text = (folder / f"{name}.pub").read_text()
    assert public_keys(text) == (text.strip(),)
    kind, data = text.split()[:2]
    for length in range(1, len(data.rstrip("="))):
        with pytest.raises(Invalid, match="line 1: the key is cut short"):
            public_keys(f"{kind} {data[:length]}")


def test_the_key_of_a_hardware_token_is_taken():
    strings = (b"sk-ssh-ed25519@openssh.com", bytes(32), b"ssh:")
    blob = b"".join(len(string).to_bytes(4) + string for string in strings)
    key = f"verify-required {strings[0].decode()} {base64.b64encode(blob).decode()}"
    assert public_keys(key) == (key,)


def test_a_file_of_authorized_keys_keeps_its_options():
    limited = f'from="10.0.0.0/8",command="echo \\"a b\\"",no-X11-forwarding {BO_KEY} é'
    assert public_keys(f"# ours\r\n  {ADA_KEY}\r\n\r\n{limited}") == (ADA_KEY, limited)


@pytest.mark.parametrize("width", [64, 72, 76, 80])
def test_a_wrapped_key_is_refused(folder, width):
    text = (folder / "rsa.pub").read_text()
    wrapped = "\n".join(text[start : start + width] for start in range(0, len(text), width))
    with pytest.raises(Invalid, match=r"line 2: .*all on one line"):
        public_keys(f"{ADA_KEY}\n{wrapped}")
    with pytest.raises(Invalid, match="line 1"):
        public_keys(textwrap.fill(text, width))


@pytest.mark.parametrize("form", ["RFC4716", "PKCS8", "PEM"])
def test_another_format_is_refused_with_a_command_that_converts_it(folder, form):
    (path := folder / form).write_text(run("ssh-keygen", "-e", "-m", form, "-f", folder / "rsa"))
    with pytest.raises(Invalid, match="not in OpenSSH's format") as refusal:
        public_keys(path.read_text())
    converted = run(*str(refusal.value).split("`")[1].split(), path)
    assert (folder / "rsa.pub").read_text().startswith(*public_keys(converted))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no key"),
        ("# only a comment", "holds no key"),
        (f"{ADA_KEY}\nlaptop", "line 2: it is not a public key"),
        (f"host.example.org {ADA_KEY}", "not a public key"),
        (ADA_KEY.split()[1], "not a public key"),
        ("256 SHA256:0123456789 ada (ED25519)", "not a public key"),
        ("~/.ssh/id_ed25519.pub", "not a public key"),
        ("<!DOCTYPE html>", "not a public key"),
        (ADA_KEY.replace("ssh-ed25519", "ssh-rsa"), "damaged"),
        (ADA_KEY.replace("AAAA", "AAé", 1), "damaged"),
        (ADA_KEY + BO_KEY, "a second key follows"),
        ("PuTTY-User-Key-File-3: ssh-ed25519", "a private key"),
    ],
)
def test_what_is_no_public_key_is_refused(text, message):
    with pytest.raises(Invalid, match=message):
        public_keys(text)
