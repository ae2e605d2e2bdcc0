"""The files of a sentence encoder, in a folder or on the Hugging Face hub. Only data is read, never code."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, quoted, require_extra

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_EXAMPLE = "Xenova/all-MiniLM-L6-v2"


class Identity(NamedTuple):
    """What a model records of its encoder."""

    name: str
    """On the hub, or the absolute path of a folder."""
    digest: str
    """SHA-256 of the network and the tokenizer."""
    pooling: str = "mean"
    """Of the tokens' vectors: their "mean", or the "first"."""
    revision: str | None = None


class Files(NamedTuple):
    identity: Identity
    network: Path
    tokenizer: Path


def find_encoder(name: str) -> Files:
    """A folder of that name comes before the hub."""
    files = _files(name, None)
    pooling = _finder(name, files.identity.revision)(_POOLING)
    try:
        first = pooling and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
    except (AttributeError, ValueError):
        raise InputError(f"{pooling}: is damaged; fetch the encoder again") from None
    return files._replace(identity=files.identity._replace(pooling="first" if first else "mean"))


def find_again(identity: Identity) -> Files:
    """The very encoder that a model was trained with."""
    files = _files(identity.name, identity.revision)
    if files.identity.digest != identity.digest:
        raise InputError(
            f"{quoted(identity.name)} is another encoder than the model was trained with: its digest starts with "
            f"{files.identity.digest[:12]}, not {identity.digest[:12]}. Name that one with `embed`, or train again"
        )
    return files._replace(identity=identity)


def _files(name: str, revision: str | None) -> Files:
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        require_extra("embed", module, "a sentence encoder")
    find = _finder(name, revision)
    network = next(filter(None, map(find, _NETWORKS)), None)
    tokenizer = network and find(_TOKENIZER)
    if not (network and tokenizer):
        raise InputError(
            f"{quoted(name)}: found no encoder with {_NETWORKS[0]} and {_TOKENIZER} there. `embed` takes a folder, or "
            f"a model in ONNX form on the Hugging Face hub, such as {_EXAMPLE}, if the hub can be reached"
        )
    digest = hashlib.sha256()
    for path in (network, tokenizer):
        with open(path, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    if Path(name).is_dir():
        return Files(Identity(str(Path(name).resolve()), digest.hexdigest()), network, tokenizer)
    # The hub's cache names each snapshot's folder after its commit.
    return Files(Identity(name, digest.hexdigest(), revision=tokenizer.parent.name), network, tokenizer)


def _finder(name: str, revision: str | None) -> Callable[[str], Path | None]:
    if Path(name).is_dir() or not _HUB_NAME.fullmatch(name):
        return lambda file: path if (path := Path(name, file)).is_file() else None
    return partial(_from_hub, name, revision)


def _from_hub(name: str, revision: str | None, file: str) -> Path | None:
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, file, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file, revision=revision))
    except (OSError, ValueError, errors.EntryNotFoundError):
        return None
