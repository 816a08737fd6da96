"""The part of `vmq doctor` that concerns the store."""

from collections.abc import Iterator
from contextlib import closing

from sqlalchemy import select

from vmq.control.core.plane import ControlPlane
from vmq.control.files import checks, cleanup, staging
from vmq.messaging.signed_urls import StoreClient
from vmq.model.errors import StoreAway, VmqError
from vmq.model.views.health import Finding, ok, problem, warning
from vmq.store.objects import Signer
from vmq.store.tables import StoreCheck

_PROBES = "probes/"
_PROBE = b"vmq doctor\n"
_CHECK_S3 = "see that the store runs, and check the settings under [s3] and the key's rights"


def check_store(plane: ControlPlane) -> list[Finding]:
    """It may be slow, so no transaction waits for it."""
    with plane.read() as tx:
        live = select(StoreCheck).where(StoreCheck.checked_at > tx.now - checks.LIVE_S)
        apis = tx.session.scalars(live.order_by(StoreCheck.api)).all()
    try:
        findings = list(_bucket(plane)) if plane.settings.s3.is_on else []
    except VmqError as error:
        return [problem("store", str(error), _CHECK_S3)]
    for api in apis:
        if api.problem:
            remedy = "mend its way to the store; it then goes on by itself"
            findings.append(problem("store", f"the API at {api.api}: {api.problem}", remedy))
    if len({api.store_id for api in apis if api.store_id}) > 1:
        each = "; ".join(f"{api.api} has {api.store}" for api in apis if api.store_id)
        remedy = "give all the same [s3], or mount the same folder as each one's data_dir"
        findings.append(problem("store", f"the APIs have different stores: {each}", remedy))
    shared = f", and {len(apis)} APIs share it" if len(apis) > 1 else ""
    return findings or [ok("store", f"it is {plane.store.name}{shared}")]


def _bucket(plane: ControlPlane) -> Iterator[Finding]:
    store, key = plane.store, _PROBES + plane.random.randbytes(16).hex()
    checks.require_own_store(plane)
    store.put_bytes(key, _PROBE)
    try:
        if b"".join(store.read(key)) != _PROBE:
            raise StoreAway(f"the store at {store.name} does not give back what was put there")
        if signer := staging.signer_of(plane):
            yield from _signed_urls(plane, signer, key)
    finally:
        store.delete([key])
    with plane.read() as tx:
        needed = cleanup.needed_files(tx)
    if missing := needed - plane.files.contents():
        text = f"it lacks {len(missing)} of the files that images, datasets and jobs name"
        remedy = "`vmq storage move` brings those that are in data_dir; add the others again"
        yield problem("store", f"{text}, such as images/{min(missing)}", remedy)


def _signed_urls(plane: ControlPlane, signer: Signer, key: str) -> Iterator[Finding]:
    upload = signer.begin(staged := staging.STAGING + key.removeprefix(_PROBES))
    try:
        with closing(StoreClient(plane.settings.s3.ca_file)) as client:
            b"".join(client.get(signer.sign_get(key)))
            client.put(signer.sign_part(staged, upload, 1, len(_PROBE)), _PROBE)
    except VmqError as error:
        remedy = "check s3.public_url and this machine's clock, or set s3.signed_urls = false"
        yield warning("store", f"a signed URL does not work from here: {error}", remedy)
    finally:
        signer.abort(staged, upload)
