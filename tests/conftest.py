import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As in the app. At the default, a fit in a thread crawls while a test waits on the window.
sys.setswitchinterval(0.0002)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets that lies beside the checkout."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def text_model_folder():
    """The default sentence model, from the hub client's own cache or the hub."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import errors, hf_hub_download

    from foldwise_core.api.text_models import DEFAULT_MODEL, DEFAULT_REVISION

    try:
        hf_hub_download(DEFAULT_MODEL, "onnx/model_quantized.onnx", revision=DEFAULT_REVISION)
        return Path(
            hf_hub_download(DEFAULT_MODEL, "tokenizer.json", revision=DEFAULT_REVISION)
        ).parent
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError):
        pytest.skip("the model hub cannot be reached")
