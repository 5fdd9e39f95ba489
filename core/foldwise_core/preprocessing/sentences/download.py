"""Fetch a sentence model from the model hub. Nothing but the model's name is sent."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldwise_core.errors import Cancelled, UserError
from foldwise_core.preprocessing.sentences.encoder import TOKENIZER
from foldwise_core.preprocessing.sentences.store import (
    NETWORK_FILES,
    WORDS_ALONE,
    file_hash,
    install_folder,
)
from foldwise_core.recipe import TextModel
from foldwise_core.wording import quote


def download_model(
    name: str, stopped: Callable[[], bool], report: Callable[[float], object]
) -> TextModel:
    # Plain HTTP can be stopped part-way, which the hub's own transfer protocol cannot.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import errors, hf_hub_download

    bar, absent = _progress_bar(stopped, report), f"There is no folder {quote(name)}, and"
    with TemporaryDirectory() as scratch:
        try:
            network, expected = _find_network(name)
            for file in (TOKENIZER, network):
                hf_hub_download(name, file, local_dir=scratch, token=False, tqdm_class=bar)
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
        # The tag of a large file is its SHA-256; that of a small one is a shorter hash of git's.
        if len(expected) == 64 and file_hash(Path(scratch, network)) != expected:
            raise UserError(f"{quote(name)} was damaged on its way here. Try again. {WORDS_ALONE}")
        return install_folder(Path(scratch), name)


def _find_network(name: str) -> tuple[str, str]:
    """The first of the usual files that the repository has, and its tag."""
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_url

    for file in NETWORK_FILES:
        try:
            found = get_hf_file_metadata(
                hf_hub_url(name, file), token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT
            )
        except errors.RemoteEntryNotFoundError:
            continue
        return file, found.etag or ""
    raise UserError(_no_such_model(name))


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
