"""A pretrained sentence model: a tokenizer, a network, and mean pooling."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

NETWORK, TOKENIZER = "model.onnx", "tokenizer.json"
MOST_TOKENS = 256  # of one text; MiniLM was trained on none longer
_MOST_CHARACTERS = 40 * MOST_TOKENS


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        # onnxruntime reports its use to its makers unless this is set before it is loaded.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(folder)
        )
        self._network = onnxruntime.InferenceSession(
            (folder / NETWORK).read_bytes(), options, providers=["CPUExecutionProvider"]
        )
        self._wanted = [each.name for each in self._network.get_inputs()]
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        self._cut = Truncation(max_length=MOST_TOKENS)
        self.width = self.encode(["A first sentence."]).shape[1]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A float16 vector of unit length for each text.

        A quantised network takes its scales from all that it is given at once, so each text passes
        through it alone, on a pool of threads. Its vector then never depends on its batch.
        """
        starts = [text[:_MOST_CHARACTERS] for text in texts]
        tokens = self._tokenizer.encode_batch(starts, padding=None, truncation=self._cut)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.array(list(pool.map(self._vector, (t.ids for t in tokens))), np.float16)

    def count_cut(self, texts: Sequence[str]) -> int:
        """How many of the texts are too long to be read whole."""
        starts = Counter(text[:_MOST_CHARACTERS] for text in texts if len(text) > MOST_TOKENS / 4)
        return sum(
            count
            for text, count in starts.items()
            if len(self._tokenizer.encode(text, padding=None, truncation=None)) > MOST_TOKENS
        )

    def _vector(self, token_ids: list[int]) -> np.ndarray:
        ids = np.array([token_ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        states = self._network.run(None, {name: given[name] for name in self._wanted})[0][0]
        vector = np.atleast_2d(states).mean(axis=0)
        return vector / np.linalg.norm(vector)
