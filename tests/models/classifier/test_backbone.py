import subprocess
import sys

import pytest
import torch
from transformers import Dinov2Config, Dinov2Model

from models.classifier.backbone import load_backbone
from models.devices import in_bfloat16


@pytest.fixture
def theirs(tmp_path):
    torch.manual_seed(0)
    model = Dinov2Model(Dinov2Config(hidden_size=32, num_hidden_layers=3, num_attention_heads=2, patch_size=4))
    for weights in model.requires_grad_(False).parameters():  # so that no two layers could be swapped unnoticed
        weights += 0.1 * torch.randn_like(weights)
    model.save_pretrained(tmp_path)
    return model.eval()


@pytest.mark.parametrize("size", [(16, 16), (12, 28), (224, 224)])
def test_it_answers_as_the_model_in_transformers_does(theirs, tmp_path, size):
    views = torch.rand(2, 3, *size)
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    states = theirs((views - mean) / std, output_hidden_states=True).hidden_states
    expected = torch.cat([theirs.layernorm(states[layer][:, 1:]) for layer in (0, 2)], -1)
    torch.testing.assert_close(load_backbone(str(tmp_path), (0, 2))(views), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("native", [True, False])
def test_it_takes_bfloat16_only_where_the_cpu_has_it(theirs, tmp_path, monkeypatch, native):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    backbone, views = load_backbone(str(tmp_path), (2,)), torch.rand(2, 4, 16, 16)
    exact, quick = backbone(views), in_bfloat16(backbone)(views)
    assert torch.equal(exact, quick) != (native and torch.backends.mkldnn.is_available())
    assert quick.dtype == torch.float32
    assert (quick - exact).std() < 0.03 * exact.std()


def test_the_classifier_does_not_import_transformers():
    code = "import sys, models.classifier.network; sys.exit('transformers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
