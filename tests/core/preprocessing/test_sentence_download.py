import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from foldwise_core.api.text_models import (
    DEFAULT_MEGABYTES,
    DEFAULT_MODEL,
    DEFAULT_REVISION,
    get_text_model,
    installed_model,
)
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.preprocessing.sentences.store import open_model

NETWORK = "onnx/model_quantized.onnx"


class HubRequests(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append((self.path, self.headers))
        name = re.sub(rf"^/(owner/model|{DEFAULT_MODEL})/resolve/\w+/", "", self.path)
        body = self.server.files.get(name)
        self.send_response(404 if body is None else 200)
        if body is None:
            self.send_header("X-Error-Code", "RepoNotFound" if name[0] == "/" else "EntryNotFound")
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body[:-1] + b"?" if name == NETWORK and self.server.damages else body

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *details):
        pass


@pytest.fixture
def hub(text_model_folder, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), HubRequests)
    server.files = {n: (text_model_folder / n).read_bytes() for n in (NETWORK, "tokenizer.json")}
    server.asked, server.damages = [], False
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path))
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
    monkeypatch.setattr(
        "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE",
        address + "/{repo_id}/resolve/{revision}/{filename}",
    )
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_is_fetched_once_with_progress_and_no_token(hub):
    progress = []
    model = get_text_model("owner/model", report=progress.append)
    assert progress[-1].done == 1 and model.name == "owner/model"
    assert not any("Authorization" in headers for _, headers in hub.asked)
    hub.asked.clear()
    assert get_text_model("owner/model") == model and not hub.asked
    assert round(sum(map(len, hub.files.values())) / 1e6) == DEFAULT_MEGABYTES


def test_a_damaged_download_is_refused_and_not_kept(hub):
    hub.damages = True
    with pytest.raises(UserError, match=r"damaged on its way.*words alone"):
        get_text_model("owner/model")
    assert installed_model("owner/model") is None


def test_stop_ends_a_download(hub):
    stop = threading.Event()
    with pytest.raises(Cancelled):
        get_text_model("owner/model", stop, lambda progress: stop.set())
    assert installed_model("owner/model") is None


def test_a_wrong_name_is_told_from_being_offline(hub):
    with pytest.raises(UserError, match="has no sentence model"):
        get_text_model("owner/modle")
    with pytest.raises(UserError, match="There is no folder"):
        get_text_model("some/missing/folder")
    hub.shutdown()
    hub.server_close()
    with pytest.raises(UserError, match=r"cannot be reached.*words alone"):
        get_text_model("owner/model")


def test_the_default_model_is_one_revision_with_the_hash_that_projects_name(hub):
    assert get_text_model(DEFAULT_MODEL).sha256 == (
        "302b999bf2ad47ae3c8f54a22105c85b88c0f05b669356e8dd7d2dbb3546e2be"
    )
    assert all(f"/{DEFAULT_REVISION}/" in path for path, _ in hub.asked)


def message(*fields):
    """A protocol buffer, from pairs of a field's number and a whole number, text or message."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        value = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(value)) + value

    return b"".join(field(*each) for each in fields)


def lookup_network(data_file):
    """An ONNX model that looks each token up in a table, which is kept in another file."""
    where = message((1, "location"), (2, data_file))
    table = message((1, 30522), (1, 4), (2, 1), (8, "table"), (13, where), (14, 1))
    node = message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))
    ids, states = (
        message((1, name), (2, message((1, message((1, kind))))))
        for name, kind in (("input_ids", 7), ("states", 1))
    )
    graph = message((1, node), (2, "lookup"), (5, table), (11, ids), (12, states))
    return message((1, 8), (7, graph), (8, message((2, 13))))


def test_a_separate_data_file_is_fetched_used_and_covered_by_the_hash(hub):
    weights = np.tile(np.float32([0, 3, 0, 4]), 30522).tobytes()
    hub.files |= {NETWORK: lookup_network("weights.bin"), "onnx/weights.bin": weights}
    model = get_text_model("owner/model")
    encoder, folder = open_model(model)
    assert encoder.encode(["a word"])[0] == pytest.approx([0, 0.6, 0, 0.8], abs=1e-3)
    (folder / "weights.bin").write_bytes(weights[4:] + weights[:4])
    assert installed_model("owner/model") is None
    assert get_text_model(folder).sha256 != model.sha256
    (folder / "weights.bin").unlink()
    with pytest.raises(UserError, match=r'lacks "weights\.bin"'):
        get_text_model(folder)


def test_a_data_file_must_lie_beside_its_network(hub):
    hub.files[NETWORK] = lookup_network("../weights.bin")
    with pytest.raises(UserError, match="not a file of their own beside"):
        get_text_model("owner/model")
