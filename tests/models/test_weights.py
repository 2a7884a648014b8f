import torch

from models.weights import blend_weights, read_weights, save_weights


def test_saving_replaces_the_file_and_never_writes_into_the_old_one(tmp_path):
    path = tmp_path / "own.safetensors"
    save_weights({"weight": torch.zeros(3)}, path)
    (tmp_path / "old").hardlink_to(path)
    save_weights({"weight": torch.ones(3)}, path)
    assert read_weights(tmp_path / "old")[0]["weight"].tolist() == [0, 0, 0]
    assert read_weights(path)[0]["weight"].tolist() == [1, 1, 1]
    assert {each.name for each in tmp_path.iterdir()} == {"own.safetensors", "old"}


def test_a_variance_too_large_for_half_precision_stays_finite(tmp_path):
    save_weights({"running_var": torch.tensor([1, 90_000.0])}, tmp_path / "own.safetensors")
    assert read_weights(tmp_path / "own.safetensors")[0]["running_var"].tolist() == [1, 90_000]


def test_a_blend_lies_between_the_weights_and_their_start(tmp_path):
    save_weights({"weight": torch.tensor([4.0]), "steps": torch.tensor(7)}, tmp_path / "own")
    save_weights({"weight": torch.tensor([0.0]), "steps": torch.tensor(2)}, tmp_path / "start")
    blend_weights(tmp_path / "own", tmp_path / "start", 0.25)
    assert {key: value.item() for key, value in read_weights(tmp_path / "own")[0].items()} == {"weight": 3, "steps": 7}
