"""Downloads, against a server on loopback."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import socialrec_core as sr
from socialrec_core.data.catalogue import CATALOGUE, Published, fetch, is_cached


def zipped(name, text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return stream.getvalue()


RATINGS = zipped("ratings.txt", "1 1 2\n2 1 4\n")


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if (content := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.lost_bytes))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files = {"/ratings.zip": RATINGS, "/trust.zip": zipped("trust.txt", "1 2 1\n")}
        server.requests = server.lost_bytes = 0
        addresses = tuple(f"http://127.0.0.1:{server.server_port}{path}" for path in server.files)
        monkeypatch.setitem(CATALOGUE, "tiny", Published("Tiny", "", "Its authors", "Cite it.", addresses, 2))
        monkeypatch.setenv("SOCIALREC_CACHE", str(tmp_path))
        monkeypatch.delenv("SOCIALREC_MIRROR", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_reports_progress_carries_credit_and_is_cached(publisher):
    reports = []
    data = fetch("tiny", lambda *report: reports.append(report))
    assert (data.matrix.nnz, data.links.nnz, data.credit) == (2, 1, "Its authors. Cite it.")
    assert (1, "Downloading Tiny") in reports
    assert sr.load("tiny").fingerprint == data.fingerprint
    assert publisher.requests == 2


@pytest.mark.parametrize("fault", ["missing", "cut short", "web page", "other rows", "other digest"])
def test_a_broken_download_says_what_to_do_and_leaves_nothing(publisher, tmp_path, fault):
    if fault == "missing":
        del publisher.files["/trust.zip"]
    elif fault == "cut short":
        publisher.lost_bytes = 10
    elif fault == "other digest":
        entry = CATALOGUE["tiny"]
        CATALOGUE["tiny"] = replace(entry, addresses=entry.addresses[:1], sha256=hashlib.sha256().hexdigest())
    else:
        publisher.files["/ratings.zip"] = b"<html>" if fault == "web page" else zipped("ratings.txt", "1 1 2")
    with pytest.raises(sr.DataError, match=r"Get it from http://127.0.0.1.*ratings.zip.* upload it"):
        fetch("tiny")
    assert not list(tmp_path.iterdir())


def test_a_cancelled_download_leaves_nothing(publisher, tmp_path):
    def cancel(share, message):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch("tiny", cancel)
    assert not list(tmp_path.iterdir())


def test_a_damaged_cache_is_downloaded_again(publisher, tmp_path):
    fetch("tiny")
    (tmp_path / "tiny-ratings.zip").write_bytes(b"damaged")
    assert fetch("tiny").matrix.nnz == 2


def test_filmtrust_from_a_mirror_passes_its_digest(publisher, datasets, monkeypatch):
    publisher.files["/filmtrust.zip"] = (datasets / "archives/filmtrust.zip").read_bytes()
    monkeypatch.setenv("SOCIALREC_MIRROR", f"http://127.0.0.1:{publisher.server_port}")
    assert fetch("filmtrust").links.nnz == 1853
    assert is_cached("filmtrust")
