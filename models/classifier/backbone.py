"""DINOv2, cut off after the last layer that is read.

It is written out here because importing transformers takes longer than solving a small puzzle. The layers have that
library's names, and a test holds the two to the same answers.
"""

import json
import math
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from models.classifier.download import OnDownload, backbone_folder
from models.errors import BackboneError

# The published files have older names for some layers.
PUBLISHED_NAMES = {
    "blocks.": "encoder.layer.",
    "q_proj": "attention.query",
    "k_proj": "attention.key",
    "v_proj": "attention.value",
    "o_proj": "output.dense",
}


class Embeddings(nn.Module):
    def __init__(self, width: int, patch: int, image: int) -> None:
        super().__init__()
        self.cls_token = nn.Parameter(torch.empty(1, 1, width))
        self.mask_token = nn.Parameter(torch.empty(1, width))  # never used, but a fine-tuned file holds it
        self.position_embeddings = nn.Parameter(torch.empty(1, (image // patch) ** 2 + 1, width))
        self.patch_embeddings = nn.ModuleDict({"projection": nn.Conv2d(3, width, patch, patch)})

    def forward(self, pixels: Tensor) -> Tensor:
        """(views, 3, height, width) -> (views, 1 + patches, width)."""
        patches = self.patch_embeddings["projection"](pixels.contiguous(memory_format=torch.channels_last))
        first, rest = self.position_embeddings.tensor_split([1], dim=1)
        places = rest.unflatten(1, (math.isqrt(rest.shape[1]), -1)).permute(0, 3, 1, 2)
        patches = patches + F.interpolate(places, patches.shape[2:], mode="bicubic")
        return torch.cat([(self.cls_token + first).expand(len(pixels), -1, -1), patches.flatten(2).mT], dim=1)


class Block(nn.Module):
    def __init__(self, width: int, hidden: int, heads: int, eps: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm1 = nn.LayerNorm(width, eps)
        self.norm2 = nn.LayerNorm(width, eps)
        self.attention = nn.ModuleDict({f"{part}_proj": nn.Linear(width, width) for part in "qkvo"})
        self.mlp = nn.ModuleDict({"fc1": nn.Linear(width, hidden), "fc2": nn.Linear(hidden, width)})
        self.layer_scale1 = nn.ParameterDict({"lambda1": torch.empty(width)})
        self.layer_scale2 = nn.ParameterDict({"lambda1": torch.empty(width)})

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        q, k, v = (self.attention[f"{p}_proj"](normed).unflatten(2, (self.heads, -1)).transpose(1, 2) for p in "qkv")
        attended = F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        tokens = tokens.addcmul(self.attention["o_proj"](attended), self.layer_scale1["lambda1"])
        hidden = F.gelu(self.mlp["fc1"](self.norm2(tokens)))
        return tokens.addcmul(self.mlp["fc2"](hidden), self.layer_scale2["lambda1"])


class Backbone(nn.Module):
    def __init__(self, config: dict[str, Any], layers: tuple[int, ...]) -> None:
        super().__init__()
        width = config["hidden_size"]
        eps = config["layer_norm_eps"]
        self.layers = layers
        self.patch: int = config["patch_size"]
        self.channels: int = width * len(layers)
        self.embeddings = Embeddings(width, self.patch, config["image_size"])
        sizes = width, int(width * config["mlp_ratio"]), config["num_attention_heads"], eps
        self.blocks = nn.ModuleList(Block(*sizes) for _ in range(max(layers)))
        self.norm = nn.LayerNorm(width, eps)

    def forward(self, views: Tensor) -> Tensor:
        """(views, 3 or 4, S, S) -> (views, patches, channels). What is transparent is shown as grey."""
        mean, std = views.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
        pixels = (views[:, :3] - mean) / std
        pixels = pixels * views[:, 3:] if views.shape[1] == 4 else pixels
        states = [self.embeddings(pixels.to(self.norm.weight.dtype))]
        for block in self.blocks:
            states.append(block(states[-1]))
        return torch.cat([self.norm(states[layer][:, 1:]) for layer in self.layers], -1).float()


def load_backbone(name: str, layers: tuple[int, ...], on_download: OnDownload | None = None) -> Backbone:
    """`name` is a folder or a model on Hugging Face, which is downloaded on first use."""
    folder = backbone_folder(name, on_download)
    try:
        return _read(folder, layers).to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
    except (OSError, RuntimeError, SafetensorError, ValueError, KeyError, TypeError) as error:
        copy = folder.parents[1] if folder.parent.name == "snapshots" else folder  # a snapshot holds only links
        raise BackboneError(f"The copy of {name} in {copy} is damaged. Delete it to download it again.") from error


def _read(folder: Path, layers: tuple[int, ...]) -> Backbone:
    config = json.loads((folder / "config.json").read_bytes())
    if config["use_swiglu_ffn"]:
        raise BackboneError(f"{folder} holds DINOv2 giant, which Jigsight cannot run. Use small, base or large.")
    with torch.device("meta"):  # no time is spent on random weights
        backbone = Backbone(config, layers)
    with safe_open(folder / "model.safetensors", "pt") as file:
        state = {key: file.get_tensor(_published(key)).float() for key in backbone.state_dict()}
    backbone.load_state_dict(state, assign=True)
    return backbone


def _published(key: str) -> str:
    for own, published in PUBLISHED_NAMES.items():
        key = key.replace(own, published)
    return f"layer{key}" if key.startswith("norm.") else key
