"""Finds a model's two files: in a folder, in Hugging Face's cache, or by downloading them into that cache."""

import os
from pathlib import Path
from typing import NamedTuple

from gitkb.errors import GitkbError

_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # Smallest first.
_WHAT_TO_NAME = f"set gitkb.embeddings to true, or to a model or a folder that has {_TOKENIZER} and onnx/model.onnx"


class ModelFiles(NamedTuple):
    tokenizer: Path
    network: Path


def model_files(name: str, root: Path, *, may_download: bool) -> ModelFiles:
    """A relative folder starts at `root`, and is written with `./`, so that no tracked folder can pass for a name."""
    if os.path.isabs(name) or name.startswith((".", "~")):
        files = _in_folder(root / os.path.expanduser(name))
        if not files:
            raise GitkbError(f"the folder {name} holds no model", hint=_WHAT_TO_NAME)
        return files
    files = _in_hub_cache(name)
    if files:
        return files
    if not may_download:
        raise GitkbError(f"the model {name} is not downloaded", hint="run 'gitkb agent refresh'")
    return _download(name)


def _in_folder(folder: Path) -> ModelFiles | None:
    for network in _NETWORKS:
        if (folder / network).is_file() and (folder / _TOKENIZER).is_file():
            return ModelFiles(folder / _TOKENIZER, folder / network)
    return None


def _in_hub_cache(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    except ValueError as error:
        raise GitkbError(f"'{name}' is not the name of a model", hint=_WHAT_TO_NAME) from error
    return _in_folder(Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _download(name: str) -> ModelFiles:
    """The hub's client shows the progress."""
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        offered = list_repo_files(name)
        networks = [network for network in _NETWORKS if network in offered]
        if networks and _TOKENIZER in offered:
            return ModelFiles(Path(hf_hub_download(name, _TOKENIZER)), Path(hf_hub_download(name, networks[0])))
    except Exception as error:  # Which kinds it raises depends on the HTTP library of its version.
        reason = str(error).strip().partition("\n")[0]
        hint = "check the name and the network; a folder is written ./PATH or /PATH"
        raise GitkbError(f"the model {name} could not be downloaded ({reason})", hint=hint) from error
    raise GitkbError(f"the model {name} has no ONNX version", hint=_WHAT_TO_NAME)
