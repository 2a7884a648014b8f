"""The classifier at its published sizes (dinov2-base, 224 px): a few steps of each phase, then a prediction.

python -m tests.benchmarks.classifier_published PICTURES [--steps 4]
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch

from models.classifier import phases
from models.classifier.network import load_classifier
from models.classifier.rendered import RenderedExamples
from models.classifier.training import train
from models.training import Budget
from pipeline.training import Pictures
from tests.benchmarks.classifier import exhaustive_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--steps", type=int, default=4)
    options = parser.parse_args()
    pictures, start = Pictures(options.pictures)[:5], time.perf_counter()
    phases.VALIDATION_BATCHES = 1
    with tempfile.TemporaryDirectory() as out:
        train(pictures, Path(out), Budget(steps=options.steps, batch=2), sizes="published")
        weights = Path(out) / "classifier.safetensors"
        print(f"trained in {time.perf_counter() - start:.0f} s; {weights.stat().st_size / 1e6:.0f} MB of weights")
        network = load_classifier(weights)
    batch = RenderedExamples(pictures, network.config.view, torch.device("cpu")).batch(torch.arange(1))
    with torch.inference_mode():
        print(network(batch.pieces, batch.cells))
    print(f"every piece, turn and cell of 1008: {exhaustive_seconds(network, 1008, 1008) / 3600:.1f} hours")


if __name__ == "__main__":
    main()
