import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from models.detector import training as detector_training
from models.detector.network import Detector
from models.errors import WeightsError
from models.outline import training as outline_training
from models.outline.network import SIDE, Outliner
from models.training import Budget
from models.weights import read_weights, weights_path
from pipeline.images import load_pixels


@pytest.fixture(scope="module")
def pictures():
    return [load_pixels(SAMPLE_PICTURE, longest=256)]


def test_the_detector_trains_on_from_given_weights_and_loads(pictures, tmp_path):
    detector_training.train(pictures, tmp_path, Budget(steps=1, batch=2), start=weights_path("detector"))
    own, shipped = (read_weights(path)[0] for path in (weights_path("detector", tmp_path), weights_path("detector")))
    assert 0 < (own["model.0.conv.weight"] - shipped["model.0.conv.weight"]).abs().max() < 0.01
    assert Detector(weights_path("detector", tmp_path))(pictures[0]).shape[1] == 5


def test_outline_training_resumes_from_its_checkpoint(pictures, tmp_path):
    for steps in (2, 3):
        outline_training.train(pictures, tmp_path, Budget(steps=steps, batch=2))
    path = weights_path("outline", tmp_path)
    assert read_weights(path)[0]["down.0.0.1.num_batches_tracked"] == 3
    assert Outliner(path)([np.zeros((SIDE, SIDE, 3), np.uint8)]).shape == (1, 2, SIDE, SIDE)


def test_weights_of_another_network_are_refused():
    with pytest.raises(WeightsError, match="another network"):
        Outliner(weights_path("detector"))
