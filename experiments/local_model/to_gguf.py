"""Converts a small Llama-shaped model with a byte-level tokeniser to llama.cpp's format.

python to_gguf.py MODEL OUT.gguf, where MODEL is a folder or a name on Hugging Face.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Tensor = NDArray[np.float32]


def locate(model: str, name: str) -> Path:
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))


def load(model: str, name: str) -> Any:
    return json.loads(locate(model, name).read_text(encoding="utf-8"))


def tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """Reads safetensors by hand, since NumPy has no bfloat16."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"error: {name} is {entry['dtype']}, and only BF16 is converted")
        first, last = entry["data_offsets"]
        halves = np.frombuffer(data[start + first : start + last], "<u2")
        yield name, (halves.astype("<u4") << 16).view(np.float32).reshape(entry["shape"])


def interleaved(weights: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring rows of a head, where the original pairs its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_tokeniser(writer: gguf.GGUFWriter, model: str, config: Any) -> None:
    tokeniser = load(model, "tokenizer.json")
    vocabulary = tokeniser["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokeniser["added_tokens"]}
    merges = tokeniser["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens]
    )
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(load(model, "tokenizer_config.json")["chat_template"])


def convert(model: str, out: Path) -> None:
    config = load(model, "config.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    partial = out.with_suffix(".part")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokeniser(writer, model, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(locate(model, "model.safetensors")):
        part = name.split(".")[-2]
        arranged = interleaved(weights, heads[part]) if part in heads else weights
        own_name = names.get_name(name, try_suffixes=(".weight",))
        if own_name is None:
            sys.exit(f"error: a Llama model has no tensor {name}")
        writer.add_tensor(own_name, arranged)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(out)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(sys.argv[1], Path(sys.argv[2]))
