import email.utils
import hashlib
import http.server
import io
import re
import socket
import stat
import struct
import threading
import time
import zipfile
import zlib

import numpy as np
import pytest
import tenacity

from patchsr import InputError
from patchsr.datasets import downloading, fetching, sources
from patchsr.datasets.fetching import fetch
from patchsr.datasets.sources import Source, source, source_names

CONTENT = b"pixels" * 1000


def sha(content):
    return hashlib.sha256(content).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    """Answers with the next of `server.replies`: bytes, a status, a fault or a pause."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        reply = self.server.replies.pop(0)
        self.server.visits.append((time.monotonic(), self.client_address))
        self.close_connection = reply in ("cut", "drop", "stall")
        if reply in ("drop", "stall"):
            time.sleep(0.5 * (reply == "stall"))
            return
        body = reply if isinstance(reply, bytes) else CONTENT
        self.send_response({int: reply, tuple: 429}.get(type(reply), 200))
        if isinstance(reply, tuple):
            self.send_header("Retry-After", reply[0])
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:100] if reply == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("PATCHSR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PATCHSR_MIRROR", raising=False)
    monkeypatch.setattr(downloading, "BACK_OFF", tenacity.wait_none())
    monkeypatch.setattr(downloading, "STALL_SECONDS", 0.3)
    fetching.shared_downloader.cache_clear()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        server.replies, server.visits = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.source = Source("toy", server.url, {"a.png": sha(CONTENT)})
        yield server
        server.shutdown()


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_visibly(server, capsys, as_date):
    server.replies += [(email.utils.formatdate(time.time() + 3) if as_date else "1",), CONTENT]
    fetch(server.source, "a.png")
    assert server.visits[1][0] - server.visits[0][0] >= 1
    assert re.search(r"HTTP 429.*waiting \d s", capsys.readouterr().err)


def test_many_files_arrive_in_one_run_over_few_connections(server, rng):
    files = {f"{k}/a.png": sha(CONTENT) for k in range(300)}
    draws = rng.choice(4, 500, p=[0.75, 0.2, 0.025, 0.025])
    server.replies += [[CONTENT, ("0",), "drop", "cut"][draw] for draw in draws]
    assert all(fetch(Source("toy", server.url, files), file).exists() for file in files)
    faults = np.sum(draws[: len(server.visits)] >= 2)
    assert len({address for _, address in server.visits}) <= faults + 1


def test_a_group_can_share_the_cache(server, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o2770)
    server.replies.append(CONTENT)
    path = fetch(server.source, "a.png")
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, *path.parents[:2])] == [
        0o660,
        0o2770,
        0o2770,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('base_ur = "x"\n[sha256]', "did you mean 'base_url'"),
        ('base_url = "x', "Unterminated"),
        ("[sha256]", "base_url: is missing"),
        ('base_url = "x"\n[sha256]\n"a.png" = "abc"', "sha256.a.png: String should match"),
        ('base_url = "x"\narchive = "b.zip"\n[sha256]', "'b.zip' has no entry"),
    ],
)
def test_a_typo_in_a_registry_file_is_named(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(sources, "REGISTRY", tmp_path)
    (tmp_path / "typo.toml").write_text(text)
    with pytest.raises(InputError, match=f"typo.toml: .*{cause}"):
        source("typo")


def test_passing_faults_are_retried_and_the_result_is_cached(server):
    server.replies += [429, 503, "cut", "drop", "stall", CONTENT]
    assert fetch(server.source, "a.png").read_bytes() == CONTENT
    assert fetch(server.source, "a.png").read_bytes() == CONTENT
    assert server.replies == []


def test_a_damaged_cache_is_replaced(server):
    server.replies += [CONTENT, CONTENT]
    fetch(server.source, "a.png").write_bytes(b"rot")
    assert fetch(server.source, "a.png").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([404], "HTTP 404"),
        ([500] * downloading.ATTEMPTS, "HTTP 500"),
        ([503] + ["cut"] * (downloading.ATTEMPTS - 1), "cut off"),
        ([("86400",)], "Retry-After: 86400"),
        ([b"other"], "wrong SHA-256"),
    ],
)
def test_a_failure_is_one_message_and_leaves_nothing(server, tmp_path, replies, cause):
    server.replies += replies
    with pytest.raises(
        InputError, match=f"^cannot fetch toy/a.png: .*{cause}.*resumes.*PATCHSR_MIRROR.*demo.*$"
    ):
        fetch(server.source, "a.png")
    assert server.replies == []
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_no_network(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = Source("toy", f"http://127.0.0.1:{closed.getsockname()[1]}/", server.source.sha256)
        with pytest.raises(InputError, match="no connection"):
            fetch(dead, "a.png")


def test_the_mirror_comes_first_and_is_verified(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATCHSR_MIRROR", str(tmp_path))
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/a.png").write_bytes(CONTENT)
    assert fetch(server.source, "a.png") == tmp_path / "toy/a.png"
    (tmp_path / "toy/a.png").write_bytes(b"other")
    with pytest.raises(InputError, match=r"mirror's copy .* wrong SHA-256"):
        fetch(server.source, "a.png")


def as_zip(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, CONTENT)
    return file.getvalue()


def as_rar(name):
    """A RAR 4 archive with one stored member, written as on Windows."""

    def block(kind, flags, body):
        header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    name = name.replace("/", "\\").encode()
    member = struct.pack(
        "<IIBIIBBHI",
        len(CONTENT),
        len(CONTENT),
        2,
        zlib.crc32(CONTENT),
        0,
        20,
        0x30,
        len(name),
        0x20,
    )
    return (
        b"Rar!\x1a\x07\0" + block(0x73, 0, bytes(6)) + block(0x74, 0x8000, member + name) + CONTENT
    )


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("name", "pack"), [("all.zip", as_zip), ("all.rar", as_rar)])
def test_members_come_out_of_archives(server, tmp_path, monkeypatch, name, pack, mirrored):
    archive = pack("inner/a.png")
    if mirrored:
        monkeypatch.setenv("PATCHSR_MIRROR", str(tmp_path))
        (tmp_path / "toy").mkdir()
        (tmp_path / "toy" / name).write_bytes(archive)
    else:
        server.replies.append(archive)
    packed = Source(
        "toy",
        server.url,
        {name: sha(archive), "a.png": sha(CONTENT)},
        archive=name,
        archive_folder="inner/",
    )
    assert fetch(packed, "a.png").read_bytes() == CONTENT


@pytest.mark.parametrize("table", ["sources.tsv", "large.tsv"])
def test_the_registry_equals_the_mirrors_list(mirror, table):
    listing = mirror / table
    if not listing.exists():
        pytest.skip(f"this mirror has no {table}")
    rows = [line.split("\t") for line in listing.read_text().splitlines()[1:]]
    assert {row[0].split("/")[0] for row in rows} <= set(source_names())
    for path, url, member, sha256 in rows:
        name, file = path.split("/", 1)
        ours = source(name)
        where = (
            (ours.url(ours.archive), ours.archive_folder + file)
            if ours.is_member(file)
            else (ours.url(file), "")
        )
        assert (*where, ours.sha256[file]) == (url, member, sha256)
