"""Downloads, against a server on loopback."""

import hashlib
import io
import shutil
import ssl
import subprocess
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import socialrec_core as sr
from socialrec_core.data import catalogue
from socialrec_core.data.catalogue import CATALOGUE, Published, fetch, is_cached


def zipped(name, text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return stream.getvalue()


RATINGS = zipped("ratings.txt", "1 1 2\n2 1 4\n")


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.faults:
            return self.send_error(self.server.faults.pop())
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
        server.faults = []
        monkeypatch.setattr(catalogue, "_PAUSES_SECONDS", (0, 0))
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


def test_the_first_archive_may_hold_both_files(publisher):
    with zipfile.ZipFile(stream := io.BytesIO(RATINGS), "a") as archive:
        archive.writestr("trust.txt", "1 2 1\n")
    publisher.files["/ratings.zip"] = stream.getvalue()
    assert fetch("tiny").links.nnz == 1


def test_a_passing_fault_is_tried_again(publisher):
    publisher.faults = [503, 429]
    assert (fetch("tiny").matrix.nnz, publisher.requests) == (2, 4)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_bad_certificate_is_named_and_not_tried_again(publisher, tmp_path, monkeypatch):
    pem = tmp_path / "own.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    subprocess.run(
        [*command.split(), "-keyout", pem.with_suffix(".key"), "-out", pem], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, pem.with_suffix(".key"))
    accept, connections = publisher.get_request, []

    def secure():
        connection, address = accept()
        connections.append(address)
        return context.wrap_socket(connection, server_side=True), address

    publisher.get_request = secure
    monkeypatch.setenv("SOCIALREC_MIRROR", f"https://127.0.0.1:{publisher.server_port}")
    with pytest.raises(sr.DataError, match=r"certificate is not valid \(self.signed"):
        fetch("tiny")
    assert len(connections) == 1


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        ("missing", r"no longer has .*trust.zip \(HTTP 404\)", 2),
        ("down", "answered with HTTP 503", 3),
        ("cut short", "the transfer broke off", 3),
        ("web page", "not the published file", 2),
        ("other rows", "not the published file", 2),
        ("other digest", "not the published file", 1),
    ],
)
def test_a_broken_download_says_why_and_leaves_nothing(publisher, tmp_path, fault, cause, requests):
    if fault == "missing":
        del publisher.files["/trust.zip"]
    elif fault == "down":
        publisher.faults = [503] * 5
    elif fault == "cut short":
        publisher.lost_bytes = 10
    elif fault == "other digest":
        entry = CATALOGUE["tiny"]
        CATALOGUE["tiny"] = replace(entry, addresses=entry.addresses[:1], sha256=hashlib.sha256().hexdigest())
    else:
        publisher.files["/ratings.zip"] = b"<html>" if fault == "web page" else zipped("ratings.txt", "1 1 2")
    with pytest.raises(sr.DataError, match=f"{cause}.*Get it from http://127.0.0.1.*ratings.zip.* upload it"):
        fetch("tiny")
    assert publisher.requests == requests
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
