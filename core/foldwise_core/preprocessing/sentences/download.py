"""Fetch a sentence model from the model hub. Nothing but the model's name is sent."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from foldwise_core.errors import Cancelled, UserError
from foldwise_core.preprocessing.sentences.encoder import TOKENIZER
from foldwise_core.preprocessing.sentences.store import (
    NETWORK_FILES,
    WORDS_ALONE,
    data_files,
    file_hash,
    install_folder,
)
from foldwise_core.recipe import TextModel
from foldwise_core.wording import quote


def download_model(
    name: str, revision: str | None, stopped: Callable[[], bool], report: Callable[[float], object]
) -> TextModel:
    """Every file comes from one commit: `revision`, or else the latest."""
    # Plain HTTP can be stopped part-way, which the hub's own transfer protocol cannot.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import errors

    bar, absent = _progress_bar(stopped, report), f"There is no folder {quote(name)}, and"
    with TemporaryDirectory() as scratch:
        try:
            network, commit = _find_network(name, revision)
            fetch = partial(_fetch, name, commit, scratch, bar)
            fetch(TOKENIZER)
            for file in data_files(fetch(network)):
                fetch(str(PurePosixPath(network).with_name(file)))
        except (Cancelled, UserError):
            raise
        except errors.HFValidationError as error:
            raise UserError(
                f"{absent} it is not the name of a model, as in owner/model."
            ) from error
        except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError) as error:
            raise UserError(_no_such_model(name)) from error
        except errors.HfHubHTTPError as error:
            raise UserError(
                f"The model hub did not give out {quote(name)} (error "
                f"{error.response.status_code}). Check its name, or try again later. {WORDS_ALONE}"
            ) from error
        except Exception as error:  # those of the HTTP library are not OSErrors
            raise UserError(
                f"{quote(name)} could not be downloaded: the model hub cannot be reached, or the "
                "download broke off. Check the connection and try again, or choose a folder that "
                f"holds the model. {WORDS_ALONE}"
            ) from error
        return install_folder(Path(scratch), name)


def _find_network(name: str, revision: str | None) -> tuple[str, str | None]:
    """The first of the usual files that the repository has, and its commit."""
    from huggingface_hub import errors

    for file in NETWORK_FILES:
        try:
            found = _metadata(name, revision, file)
        except errors.RemoteEntryNotFoundError:
            continue
        return file, revision or found.commit_hash
    raise UserError(_no_such_model(name))


def _fetch(name: str, commit: str | None, folder: str, bar: Any, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    tag = _metadata(name, commit, file).etag or ""
    hf_hub_download(name, file, revision=commit, local_dir=folder, token=False, tqdm_class=bar)
    # The tag of a large file is its SHA-256; that of a small one is a shorter hash of git's.
    if len(tag) == 64 and file_hash(Path(folder, file)) != tag:
        raise UserError(f"{quote(name)} was damaged on its way here. Try again. {WORDS_ALONE}")
    return Path(folder, file)


def _metadata(name: str, revision: str | None, file: str) -> Any:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    address = hf_hub_url(name, file, revision=revision)
    return get_hf_file_metadata(address, token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT)


def _no_such_model(name: str) -> str:
    return (
        f"There is no folder {quote(name)}, and the model hub has no sentence model in ONNX form "
        "of that name. Check its spelling."
    )


def _progress_bar(stopped: Callable[[], bool], report: Callable[[float], object]) -> Any:
    from tqdm import tqdm

    class DownloadBar(tqdm):
        """Draws nothing. It is the only hook that the hub's client has for progress and Stop."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: float = 1) -> None:
            if stopped():
                raise Cancelled
            self.n += n
            report(self.n / max(self.total or 0, self.n, 1))

    return DownloadBar
