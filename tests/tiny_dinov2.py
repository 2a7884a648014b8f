"""A DINOv2 with random weights, small enough to train in a test."""

from dataclasses import replace

import torch
from transformers import Dinov2Config, Dinov2Model

from models.classifier.backbone import load_backbone
from models.classifier.config import Config
from models.classifier.network import Classifier


def tiny_config(folder, guided=True):
    """Writes the backbone into `folder`."""
    torch.manual_seed(0)
    sizes = Dinov2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, patch_size=4, image_size=16)
    Dinov2Model(sizes).save_pretrained(folder)
    published = Config(str(folder), (2,), view=16, hidden=32, width=32, guided=False)
    shipped = replace(published, layers=(0, 1), guided=True, anchored=True, detail=8, rank=2, candidates=4, turns=1)
    return shipped if guided else published


def tiny_classifier(folder, guided=True):
    config = tiny_config(folder, guided)
    return Classifier(config, load_backbone(config.backbone, config.layers)).eval()
