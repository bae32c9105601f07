"""Writes SmolLM3's published weights as GGUF. llama.cpp's own converter would need PyTorch.

Usage: weights_to_gguf.py REPOSITORY REVISION DOWNLOAD_FOLDER OUTPUT
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

ARCHITECTURE = gguf.MODEL_ARCH.SMOLLM3
Bfloat16Array = np.ndarray[Any, np.dtype[np.uint16]]


def main(repository: str, revision: str, downloads: str, output: str) -> None:
    folder = Path(snapshot_download(repository, revision=revision, local_dir=downloads))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_dimensions(writer, config)
    add_vocabulary(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_dimensions(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    kinds = gguf.TokenType
    tokens = {id_: (text, kinds.NORMAL) for text, id_ in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = kinds.CONTROL if added["special"] else kinds.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list([tokens[id_][0] for id_ in range(len(tokens))])
    writer.add_token_types([tokens[id_][1] for id_ in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in read_safetensors(folder):
        target = names.get_name(name, try_suffixes=[".weight"])
        if count := heads.get(name.split(".")[-2]):
            # The two programs pair up a head's dimensions differently for rotation.
            pairs = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2)
            weights = pairs.reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(target, (weights.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(target, weights, raw_dtype=gguf.GGMLQuantizationType.BF16)


def read_safetensors(folder: Path) -> Iterator[tuple[str, Bfloat16Array]]:
    """numpy has no bfloat16, so the safetensors package cannot hand these over."""
    for path in sorted(folder.glob("*.safetensors")):
        content = np.memmap(path, mode="r")
        start = 8 + int.from_bytes(bytes(content[:8]), "little")
        for name, entry in json.loads(bytes(content[8:start])).items():
            if name != "__metadata__":
                begin, end = entry["data_offsets"]
                yield name, content[start + begin : start + end].view("<u2").reshape(entry["shape"])


if __name__ == "__main__":
    main(*sys.argv[1:])
