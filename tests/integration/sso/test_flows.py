"""Both ways of signing in, and what stops them."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
from fastapi.testclient import TestClient

from tests.lab.nginx import Nginx, guides_block
from tests.lab.served_cluster import app_for
from tests.lab.waiting import wait_for
from vmq.api.app import open_server
from vmq.cli import login, main
from vmq.client import Client
from vmq.client.sso import sign_in
from vmq.control.sso import flows
from vmq.control.sso.provider import connect
from vmq.model.errors import Forbidden, Refused, Unauthenticated, Unreachable
from vmq.model.units import HOUR_S

VERIFIER = "v" * 64


def findings(cluster):
    return [each for each in cluster.client().monitoring.checkup() if "sign-on" in each.check]


def test_the_command_shows_a_code_waits_and_saves_the_session(cluster, monkeypatch, capsys):
    show, poll, codes = login._show_code, flows.poll_device, []

    def approve_after_the_first_poll(plane, device_code):
        answer = poll(plane, device_code)
        if codes:
            cluster.provider.approve("ada", "vmq", codes.pop().url)
        return answer

    monkeypatch.setattr(login, "_show_code", lambda code: (show(code), codes.append(code)))
    monkeypatch.setattr(flows, "poll_device", approve_after_the_first_poll)
    assert main.run(["login", cluster.url, "--sso"]) == 0
    out, err = capsys.readouterr()
    assert f"open {cluster.provider.issuer}/device?code=" in err
    assert f"logged in to {cluster.url} as ada, until " in out
    with Client() as ada:
        assert ada.about().projects == ("course",)


def test_a_device_code_that_is_denied_or_left_to_expire_signs_nobody_in(cluster, provider):
    with pytest.raises(Forbidden, match="denied at the provider"):
        sign_in(cluster.url, lambda _: provider.deny_devices())
    cluster.configure(issuer=provider.add_issuer("hasty", **{"device-authorization-expiration": 1}))
    with pytest.raises(Refused, match="the code expired"):
        sign_in(cluster.url, lambda _: None)
    assert cluster.roles() == {}


def test_a_device_code_works_once(cluster, provider):
    cluster.configure(client_auth="post")
    code = flows.begin_on_device(cluster.plane)
    provider.approve("ada", "vmq", code.url)
    assert flows.poll_device(cluster.plane, code.device_code).session.name == "ada"
    with pytest.raises(Forbidden):
        flows.poll_device(cluster.plane, code.device_code)


def test_another_api_process_finishes_what_one_began(cluster):
    with cluster.browser() as browser:
        assert browser.get("/v1/sso").json()["start_url"] == f"{cluster.url}/sso/start"
        back = cluster.go_to_provider(browser, "ada")
    with TestClient(app_for(open_server(cluster.plane)), cookies=browser.cookies) as other:
        answer = other.get(back, follow_redirects=False)
    assert answer.headers["Location"].startswith(f"{cluster.url}/#token=vmq_")


def test_a_redirect_works_once_and_only_in_the_browser_that_asked_for_it(cluster):
    with cluster.browser() as browser, cluster.browser() as other:
        back, second_tab = (cluster.go_to_provider(browser, "ada") for _ in range(2))
        others = cluster.go_to_provider(other, "ada")
        assert "not started in this browser" in other.get(back).text

        code, others_code = (parse_qs(urlsplit(url).query)["code"][0] for url in (back, others))
        assert "refused the request" in other.get(others.replace(others_code, code)).text
        assert cluster.roles() == {}

        assert browser.get(second_tab).status_code == 303
        assert "This sign-in is over" in browser.get(second_tab).text


def test_the_providers_refusal_is_shown_as_text(cluster):
    with cluster.browser() as browser:
        (state,) = parse_qs(browser.get("/sso/start").headers["Location"])["state"]
        query = {"state": state, "error": "access_denied", "error_description": "<b>no</b>"}
        answer = browser.get("/sso/callback", params=query)
    assert answer.status_code == 403
    assert "denied at the provider (access_denied: &lt;b&gt;no&lt;/b&gt;)" in answer.text


def test_over_https_the_cookie_is_for_this_host_alone(cluster):
    cluster.configure(public_url="https://vmq.example.edu/")
    with cluster.browser() as browser:
        name, *attributes = browser.get("/sso/start").headers["Set-Cookie"].split("; ")
    assert name.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(attributes)


def test_an_id_token_counts_only_for_its_client_issuer_sign_in_and_time(cluster, provider):
    def issued(**settings):
        cluster.configure(**settings)
        sso = cluster.plane.settings.sso
        with connect(sso) as party:
            back = provider.approve(
                "ada", sso.client_id, party.authorization_url("s", "n", VERIFIER)
            )
            return party.redeem_code(parse_qs(urlsplit(back).query)["code"][0], VERIFIER)

    provider.add_client("wiki", f"{cluster.url}/sso/callback")
    wikis, foreign = issued(client_id="wiki"), issued(issuer=provider.add_issuer("second"))
    ours, now = issued(), time.time()
    header, _, signature = ours["id_token"].split(".")
    altered = f"{header}.{wikis['id_token'].split('.')[1]}.{signature}"
    with connect(cluster.plane.settings.sso) as party:
        assert party.verify(ours, "n", now)["email"] == "ada@example.edu"
        for tokens, nonce, at, fault in (
            (wikis, "n", now, "meant for another client"),
            (foreign, "n", now, "from another issuer"),
            (ours, "m", now, "another sign-in"),
            (ours, "n", now + 2 * HOUR_S, "has expired"),
            (ours | {"id_token": altered}, "n", now, "not signed with one of the provider's keys"),
            (ours | {"id_token": "text"}, "n", now, "not signed with one of the provider's keys"),
        ):
            with pytest.raises(Forbidden, match=fault):
                party.verify(tokens, nonce, at)


def test_claims_that_the_id_token_lacks_come_from_the_user_info(cluster, provider):
    by_scope = {"email-claim": "on-demand", "email-claim-scope": ["openid"]}
    cluster.configure(issuer=provider.add_issuer("terse", **by_scope))
    assert cluster.sign_in("ada").about().user == "ada"


def test_a_public_client_needs_no_secret(cluster, provider):
    provider.add_client("vmq", f"{cluster.url}/sso/callback", confidential=False)
    cluster.configure(client_secret=None)
    assert cluster.sign_in("ada").about().user == "ada"


def test_the_providers_certificate_is_checked(cluster, provider, tmp_path):
    with closing(Nginx(tmp_path, guides_block(), provider.url)) as proxy:
        issuer = provider.add_issuer("tls", iss=f"{proxy.url}/api/tls").replace(
            provider.url, proxy.url
        )
        cluster.configure(issuer=issuer)
        assert "CERTIFICATE_VERIFY_FAILED" in findings(cluster)[0].text
        cluster.configure(issuer=issuer, ca_file=proxy.ca_file)
        assert cluster.sign_in("ada").about().user == "ada"


def test_a_session_expires_with_the_tokens_that_it_made_and_others_go_on(cluster):
    cluster.add_user("ada", "course")
    cluster.configure(session="1h")
    ada = cluster.sign_in("ada")
    with Client(cluster.url, ada.users.issue_token("ada").token) as script:
        cluster.clock.now += HOUR_S
        for client in (ada, script):
            with pytest.raises(Unauthenticated, match="has expired; sign in again"):
                client.about()
    assert cluster.client("ada").about().user == "ada"


def test_signing_out_ends_a_session_and_no_other_token(cluster):
    ada, admin = cluster.sign_in("ada"), cluster.client()
    for client in (ada, admin):
        client.users.end_session()
    with pytest.raises(Unauthenticated):
        ada.about()
    assert admin.about().admin


def test_while_the_provider_is_down_only_signing_in_fails(cluster, provider, capsys):
    ada = cluster.sign_in("ada")
    provider.kill()
    try:
        assert main.run(["login", cluster.url, "--sso"]) == 1
        assert "cannot use the sign-on provider at" in capsys.readouterr().err
        with cluster.browser() as browser:
            assert browser.get("/sso/start").status_code == 503
        assert [each.level for each in findings(cluster)] == ["problem"]
        assert ada.about().user == "ada"
    finally:
        provider.start()


def test_the_command_waits_out_an_outage_of_the_provider(cluster, provider, monkeypatch):
    poll, outages = flows.poll_device, []

    def start_the_provider_after_a_failure(plane, device_code):
        try:
            return poll(plane, device_code)
        except Unreachable as error:
            outages.append(error)
            provider.start()
            raise

    def approve_and_stop(code):
        provider.approve("ada", "vmq", code.url)
        provider.kill()

    monkeypatch.setattr(flows, "poll_device", start_the_provider_after_a_failure)
    assert sign_in(cluster.url, approve_and_stop).name == "ada"
    assert len(outages) == 1


def test_a_provider_that_hangs_holds_up_no_other_request(cluster):
    threads, count = cluster.server.sign_in_threads, 50  # more than the API's other threads
    with cluster.browser() as browser, ThreadPoolExecutor(count) as pool:
        with socket.create_server(("127.0.0.1", 0), backlog=count) as silent:
            cluster.configure(issuer=f"http://127.0.0.1:{silent.getsockname()[1]}")
            answers = [
                pool.submit(browser.post, "/v1/sso/device", timeout=90) for _ in range(count)
            ]
            wait_for(lambda: threads.statistics().tasks_waiting, "the requests to queue")
            assert cluster.client().about().admin
        assert {answer.result().status_code for answer in answers} == {503}


def test_the_doctor_names_what_is_set_up_wrongly(cluster, provider, tmp_path):
    (good,) = findings(cluster)
    assert (good.level, good.text.split()[-1]) == ("ok", f"{cluster.url}/sso/callback")
    no_devices = provider.add_issuer("plain", **{"auth-type-device-enabled": False})
    provider.add_client("pages", f"{cluster.url}/sso/callback", devices=False)
    for settings, level, words in (
        ({"client_id": "pages"}, "warning", "--sso` cannot work: the provider refuses it"),
        ({"issuer": no_devices, "client_secret": "wrong"}, "problem", "refused the request"),
        ({"client_secret": "wrong"}, "problem", "refused the request"),
        ({"issuer": f"{provider.issuer}/"}, "problem", f"calls itself {provider.issuer},"),
        ({"issuer": f"{provider.issuer}x"}, "problem", "HTTP status 404"),
        ({"ca_file": tmp_path / "none.pem"}, "problem", "cannot use sso.ca_file"),
        ({"issuer": no_devices}, "warning", "has no device flow"),
        ({"groups": {"staff": {"corse": "manager"}}}, "warning", "do not exist: corse"),
    ):
        cluster.configure(**settings)
        last = findings(cluster)[-1]
        assert (last.level, words in last.text) == (level, True), last
