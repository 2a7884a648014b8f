"""The classifier at its published sizes (dinov2-base, 224 px): a few steps of each phase, then a prediction.

python -m tests.benchmarks.classifier_published PICTURES [--steps 4]
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch

from models.classifier import phases
from models.classifier.examples import batch_of, hard_examples
from models.classifier.network import load_classifier
from models.classifier.rendered import render_puzzle
from models.classifier.training import train
from models.training import Budget
from pipeline.training import Pictures
from pipeline.training.shortlist import shortlist
from tests.benchmarks.classifier import exhaustive_seconds


def validate_two(validate, network, examples, size):
    return validate(network, examples[:2], size)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--steps", type=int, default=4)
    options = parser.parse_args()
    pictures, start = Pictures(options.pictures)[:5], time.perf_counter()
    phases.validate = partial(validate_two, phases.validate)
    with tempfile.TemporaryDirectory() as out:
        train(pictures, Path(out), Budget(steps=options.steps, batch=2), shortlister=shortlist, sizes="published")
        weights = Path(out) / "classifier.safetensors"
        print(f"trained in {time.perf_counter() - start:.0f} s; {weights.stat().st_size / 1e6:.0f} MB of weights")
        network = load_classifier(weights)
    examples = hard_examples(partial(render_puzzle, pictures, 0, network.config.view), shortlist, [0])
    batch = batch_of(examples[:1], network.config.candidates, np.random.default_rng(0), network.device)
    with torch.inference_mode():
        print(network(batch.pieces, batch.cells))
    print(f"every piece, turn and cell of 1008: {exhaustive_seconds(network, 1008, 1008) / 3600:.1f} hours")


if __name__ == "__main__":
    main()
