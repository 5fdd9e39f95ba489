"""The sentence models on this computer. Each has a folder that is named after its hash.

A project names its model by that hash alone, so opening one never reaches a path or a host.
"""

from __future__ import annotations

import hashlib
import logging
import re
import shutil
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise_core.disk import move
from foldwise_core.errors import UserError
from foldwise_core.home import home_folder
from foldwise_core.preprocessing.sentences.encoder import NETWORK, TOKENIZER, SentenceEncoder
from foldwise_core.recipe import TextModel
from foldwise_core.wording import quote

# Where a model's folder or repository may keep its network, the smallest first.
NETWORK_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", NETWORK)
WORDS_ALONE = "Text can still be read by its words alone."
_NAME = "name.txt"
# How ONNX's protocol buffer starts the entry that names a tensor's file. The name's length follows.
_LOCATION = re.compile(rb"\x0a\x08location\x12(.)", re.DOTALL)


def models_folder() -> Path:
    return home_folder() / "text-models"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def data_files(network: Path) -> list[str]:
    """The files beside a network in which it keeps weights: ONNX's external data."""
    content = network.read_bytes()
    found = {content[at.end() : at.end() + ord(at[1])] for at in _LOCATION.finditer(content)}
    names = sorted(name.decode(errors="replace") for name in found)
    for name in names:
        if not re.fullmatch(r"\w[\w .-]*", name) or name.lower() in (NETWORK, TOKENIZER, _NAME):
            raise UserError(
                f"This text model keeps weights in {quote(name)}, which is not a file of their "
                f"own beside {network.name}. Choose another model. {WORDS_ALONE}"
            )
    return names


def installed_model(name: str) -> TextModel | None:
    """The undamaged model that was installed under this name."""
    for label in sorted(models_folder().glob(f"*/{_NAME}")):
        if label.read_bytes() == name.encode() and _is_whole(label.parent):
            return TextModel(name=name, sha256=label.parent.name)
    return None


def install_folder(source: Path, name: str) -> TextModel:
    """Try the model in a folder, and keep a copy, so that the folder may later move."""
    network = next((source / each for each in NETWORK_FILES if (source / each).is_file()), None)
    if network is None or not (source / TOKENIZER).is_file():
        raise UserError(
            f"{quote(source.name)} holds no text model. Choose a folder with {TOKENIZER} and "
            f"either {NETWORK} or {NETWORK_FILES[0]}."
        )
    try:
        models_folder().mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=models_folder(), prefix=".") as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            shutil.copyfile(network, draft / NETWORK)
            shutil.copyfile(source / TOKENIZER, draft / TOKENIZER)
            for file in data_files(network):
                if not network.with_name(file).is_file():
                    raise UserError(
                        f"{quote(name)} lacks {quote(file)}, which holds its weights. Put that "
                        f"file beside {network.name}. {WORDS_ALONE}"
                    )
                shutil.copyfile(network.with_name(file), draft / file)
            (draft / _NAME).write_bytes(name.encode())
            _load(draft, name)
            folder = models_folder() / _model_hash(draft)
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                move(draft, folder)
    except OSError as error:
        raise UserError(
            f"The text model could not be copied to {models_folder()}: {error.strerror}. "
            + WORDS_ALONE
        ) from error
    return TextModel(name=name, sha256=folder.name)


def open_model(model: TextModel) -> tuple[SentenceEncoder, Path]:
    """The model's encoder and its folder."""
    folder = models_folder() / model.sha256
    if not re.fullmatch("[0-9a-f]{64}", model.sha256) or not folder.is_dir():
        raise UserError(_absent(model, "is not on this computer"))
    return _checked_encoder(folder, model), folder


@lru_cache(maxsize=1)
def _checked_encoder(folder: Path, model: TextModel) -> SentenceEncoder:
    if not _is_whole(folder):
        raise UserError(_absent(model, "is damaged"))
    return _load(folder, model.name)


def _absent(model: TextModel, fault: str) -> str:
    return (
        f"The text model {quote(model.name)}, in the version that was chosen, {fault}. Choose it "
        "again under More options, or with --text-model. Or read text by its words alone, and run "
        "again."
    )


def _load(folder: Path, name: str) -> SentenceEncoder:
    try:
        return SentenceEncoder(folder)
    except ImportError as error:
        raise UserError(
            f"Text models cannot run on this computer: {error}. {WORDS_ALONE}"
        ) from error
    except Exception as error:  # the errors of the two libraries share no narrower base
        logging.getLogger(__name__).info("%s could not be loaded", folder, exc_info=True)
        raise UserError(
            f"{quote(name)} is damaged, or is not a sentence model. Get it again. {WORDS_ALONE}"
        ) from error


def _model_hash(folder: Path) -> str:
    files = (NETWORK, TOKENIZER, *data_files(folder / NETWORK))
    hashes = "".join(file_hash(folder / file) for file in files)
    return hashlib.sha256(hashes.encode()).hexdigest()


def _is_whole(folder: Path) -> bool:
    try:
        return _model_hash(folder) == folder.name
    except (OSError, UserError):
        return False
