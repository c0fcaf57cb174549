"""Who may call the server. The requests go to the application, and through no socket."""

import pytest
from fastapi.testclient import TestClient

import twinarc
from twinarc.server.access import Access
from twinarc.server.app import create_app

SITE, OTHER = "https://site.example", "https://other.example"
ROUTES = [("GET", "/models"), ("GET", "/process?tokenizer&data=Go"), ("POST", "/parse")]


@pytest.fixture(scope="module")
def connect(english):
    def client(*origins, host="127.0.0.1"):
        app = create_app({"en": english}, access=Access.from_options(origins, host))
        return TestClient(app, base_url="http://127.0.0.1:8000")

    return client


@pytest.fixture(scope="module")
def default(connect):
    return connect()


def statuses(client, headers):
    """The statuses that the routes give, and the origins that their replies allow."""
    replies = [
        client.request(
            method, path, headers=headers, content=b'{"text": "Go"}' * (path == "/parse")
        )
        for method, path in ROUTES
    ]
    return {(r.status_code, r.headers.get("access-control-allow-origin")) for r in replies}


@pytest.mark.parametrize(
    "headers",
    [
        {},
        *({"Host": host} for host in ("LocalHost:9000", "[::1]:8000", "a.localhost")),
        {"Origin": "http://127.0.0.1:8000"},
        {"Origin": SITE, "Sec-Fetch-Site": "same-origin"},  # through a proxy that changes Host
        {"Sec-Fetch-Site": "none"},
    ],
)
def test_programs_and_the_server_s_own_page_are_answered(default, headers):
    assert statuses(default, headers) == {(200, None)}


@pytest.mark.parametrize(
    "headers",
    [
        *({"Origin": origin} for origin in (SITE, "null", "http://127.0.0.1:3000")),
        *({"Host": host} for host in ("site.example", "localhost.example", "[", "")),
        {"Host": "a.example", "Origin": "http://a.example", "Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
    ],
)
def test_other_pages_and_names_are_refused(default, headers):
    assert statuses(default, headers) == {(403, None)}
    assert "--allow-origin" in default.get("/models", headers=headers).text


def test_a_server_may_announce_its_start_and_end(connect):
    with connect() as client:
        assert client.get("/health").status_code == 200


def test_a_link_from_elsewhere_opens_the_page(default):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert default.get("/", headers=headers).status_code == 200


def test_an_allowed_origin_may_call_and_be_the_host(connect):
    client = connect("HTTPS://Site.example:443/")
    assert statuses(client, {"Origin": SITE, "Sec-Fetch-Site": "cross-site"}) == {(200, SITE)}
    assert statuses(client, {"Host": "site.example"}) == {(200, None)}
    assert statuses(client, {"Origin": OTHER}) == {(403, None)}
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-own"}
    for origin, allowed in ((SITE, SITE), (OTHER, None)):
        reply = client.options("/parse", headers={"Origin": origin, **asked})
        assert reply.headers.get("access-control-allow-origin") == allowed
    assert statuses(connect("*"), {"Origin": OTHER}) == {(200, "*")}


def test_a_server_for_other_machines_takes_any_name_but_no_other_origin(connect):
    client = connect(host="0.0.0.0")
    assert statuses(client, {"Host": "box:80", "Origin": "http://box:80"}) == {(200, None)}
    assert statuses(client, {"Host": "box:80", "Origin": SITE}) == {(403, None)}


@pytest.mark.parametrize(
    "given", ["", "null", "a.example", "localhost:3000", f"{SITE}/app", "http://*.a", "http://a:b"]
)
def test_what_is_no_origin_is_named(given):
    with pytest.raises(twinarc.UsageError, match="is not an origin"):
        Access.from_options([given], "127.0.0.1")
