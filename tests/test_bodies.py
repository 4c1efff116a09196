from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import pytest

from rpstudio import bodies
from rpstudio.transfer.core.limits import ARCHIVE_BYTES, MEGABYTE


def test_the_largest_import_fits_in_a_request():
    assert bodies.MEGABYTES * MEGABYTE > ARCHIVE_BYTES


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_before_it_ends(site, monkeypatch, chunked):
    monkeypatch.setattr(bodies, "MEGABYTES", 0)
    connection = HTTPConnection(urlsplit(site.url).netloc, timeout=20)
    connection.putrequest("POST", "/")
    connection.putheader(*("Transfer-Encoding", "chunked") if chunked else ("Content-Length", "9"))
    connection.endheaders(b"1\r\na\r\n" if chunked else None)
    response = connection.getresponse()
    assert (response.status, response.read()) == (413, b"A request may hold at most 0 MB.")
    assert httpx2.get(f"{site.url}/healthz").is_success


def test_a_long_form_arrives_whole_and_twisted_does_not_parse_it(site, ming, monkeypatch):
    monkeypatch.setattr("twisted.web.http._getMultiPartArgs", None)
    with httpx2.Client(base_url=site.url, timeout=20) as client:
        page = client.get("/", follow_redirects=True).url
        form = {"login": "ming", "password": "a lantern by the door"}
        form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
        parts = {"padding": ("padding", bytes(3 * MEGABYTE))}
        parts |= {name: (None, value) for name, value in form.items()}
        assert client.post(page, files=parts).status_code == 302
        assert "sessionid" in client.cookies
