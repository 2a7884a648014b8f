"""How often the way up is told rightly: `python -m tests.benchmarks.upright FOLDER... [--models DIR]`.

Each picture must be the right way up. It is shown turned all four ways, to the upright network alone and with PuzLM.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.special import softmax

from models.upright.network import load_upright
from models.weights import weights_path
from pipeline.review.settings import REVIEW
from pipeline.seams.tiles.way_up import ways_up
from pipeline.system.job import Job
from pipeline.training import Pictures

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--models", type=Path)
    options = parser.parse_args()
    network, job = load_upright(weights_path("upright", options.models)), Job(models=options.models)
    for folder in options.folders:
        pictures = Pictures(folder)
        alone = np.array([network.chances(np.rot90(each, turn)) for each in pictures for turn in range(4)])
        read = (ways_up(each, job) for each in pictures)  # it averages over the four turns, so one reading serves
        odds = np.array([np.roll(each, turn) for each in read for turn in range(4)])
        both = softmax(np.log(alone + 1e-6) + REVIEW.upright_puzlm_weight * odds, axis=1)
        for name, chances in {"alone": alone, "PuzLM alone": softmax(odds, axis=1), "with PuzLM": both}.items():
            right, sure = (
                chances.argmax(axis=1) == np.arange(len(chances)) % 4,
                chances.max(axis=1) >= REVIEW.upright_chance,
            )
            turned = f"turned {sure.mean():.1%}, of which {right[sure].mean():.1%}"
            print(f"{folder.name}, {name}: right {right.mean():.1%}; {turned}")
