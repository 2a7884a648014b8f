"""Build a PuzLM from its configuration, and keep the two together in one file."""

import json
from dataclasses import asdict
from pathlib import Path

from models.puzlm.config import Config
from models.puzlm.guided import GuidedPuzLM
from models.puzlm.network import PuzLM
from models.weights import load_described, save_weights


def build_puzlm(config: Config) -> PuzLM:
    return GuidedPuzLM(config) if config.guided else PuzLM(config)


def save_puzlm(network: PuzLM, path: Path) -> None:
    # BART ties its embeddings, and safetensors refuses tensors that share memory.
    state = {key: tensor.clone() for key, tensor in network.state_dict().items()}
    save_weights(state, path, {"config": json.dumps(asdict(network.config))})


def load_puzlm(path: Path) -> PuzLM:
    return load_described(path, "config", lambda config: build_puzlm(Config(**config)), "a PuzLM")
