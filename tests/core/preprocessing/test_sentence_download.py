import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from foldwise_core.api.text_models import DEFAULT_MEGABYTES, get_text_model, installed_model
from foldwise_core.errors import Cancelled, UserError

NETWORK = "onnx/model_quantized.onnx"


class HubRequests(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append((self.path, self.headers))
        name = self.path.removeprefix("/owner/model/resolve/main/")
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
