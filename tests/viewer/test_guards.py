import os
import sys

import httpx
import pytest
from viewer.runs import add

from mscnet.output.folder import ResultFolder
from mscnet.viewer import accounts
from mscnet.viewer.accounts import is_stranger
from mscnet.viewer.server import listen


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test:8000"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(connect, out, headers):
    client = connect(out)
    assert client.get("/", headers=headers).status_code == 403
    assert client.get("/api/rows", headers=headers).status_code == 403
    assert client.post("/api/review?image=a.jpg&verdict=excluded", headers=headers).status_code == 403
    assert ResultFolder(out).review("a.jpg").verdict == ""


def test_a_tunnel_to_another_port_is_let_in(connect, out):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}
    assert connect(out).get("/api/rows", headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["/", "/api/rows", "/missing"])
def test_every_answer_has_the_policy(connect, out, path):
    headers = connect(out).get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["cross-origin-resource-policy"], headers["cache-control"]) == ("same-origin", "no-store")


def test_only_a_rows_own_files_are_served(connect, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    out = add(tmp_path / "out", {"a.jpg": {}}, files={"segments.geojson": b"{}"})
    (out / "images/a.jpg/unlisted.txt").write_text("private")
    client = connect(out)
    assert client.get("/api/file?image=a.jpg&name=segments.geojson").content == b"{}"
    for path in (
        "/api/file?image=a.jpg&name=unlisted.txt",
        "/api/file?image=a.jpg&name=../../../private.txt",
        "/api/file?image=../..&name=private.txt",
        f"/api/photo?image={tmp_path / 'private.txt'}",
        "/%2e%2e/api.py",
        "/run.json",
    ):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize("linked", ["images", "images/a.jpg", "images/a.jpg/overlay.jpg"])
def test_a_link_out_of_the_run_is_not_followed(connect, tmp_path, sample, linked):
    out = add(tmp_path / "out", {"a.jpg": {}}, files={"overlay.jpg": sample.read_bytes()})
    (out / linked).symlink_to((out / linked).rename(tmp_path / "out-elsewhere"))
    client = connect(out)
    assert client.get("/api/file?image=a.jpg&name=overlay.jpg").status_code == 404
    assert client.get("/api/thumbnail?image=a.jpg").content == b""


def test_a_run_that_is_itself_reached_by_a_link_is_served(connect, tmp_path):
    (tmp_path / "link").symlink_to(add(tmp_path / "out", {"a.jpg": {}}, files={"segments.geojson": b"{}"}))
    assert connect(tmp_path / "link").get("/api/file?image=a.jpg&name=segments.geojson").content == b"{}"


def test_the_server_listens_on_loopback():
    with listen() as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("uid", "state", "expected"), [(1000, "01", False), (1001, "01", True), (0, "01", False), (0, "05", True)]
)
def test_other_accounts_are_strangers(uid, state, expected):
    sockets = [
        "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid timeout inode",
        "0: 0100007F:1F40 0100007F:C350 01 00000000:00000000 00:00000000 00000000 1000 0 7",
        f"1: 0100007F:C350 0100007F:1F40 {state} 00000000:00000000 00:00000000 00000000 {uid} 0 8",
    ]
    assert is_stranger(sockets, ("127.0.0.1", 50000), ("127.0.0.1", 8000), own_uid=1000) == expected
    assert not is_stranger(sockets, ("127.0.0.1", 50001), ("127.0.0.1", 8000), own_uid=1000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the owners of sockets")
def test_the_server_hangs_up_on_another_account(serve, out, monkeypatch):
    address, real = serve(out), accounts._open_sockets
    assert httpx.get(address, trust_env=False).status_code == 200

    def as_anothers(line):
        fields = line.split()
        return " ".join([*fields[:7], str(os.geteuid() + 1), *fields[8:]])

    monkeypatch.setattr(accounts, "_open_sockets", lambda: map(as_anothers, real()))
    with pytest.raises(httpx.TransportError):
        httpx.get(address, trust_env=False)
