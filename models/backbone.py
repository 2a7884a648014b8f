"""The encoder and decoder that the detector and the outline network are both built from."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from models.weights import fill, read_weights

WIDTHS = (32, 32, 64, 96, 128)  # of the encoder's features, at strides 2, 4, 8, 16 and 32


class _Convolution(nn.Conv2d):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        # On a CPU, the gradient of a strided depthwise kernel costs ten times that of a dense one thinned afterwards.
        if self.training and self.groups > 1 and self.stride != (1, 1):
            dense = functional.conv2d(features, self.weight, None, 1, self.padding, groups=self.groups)
            return functional.avg_pool2d(dense, 1, self.stride[0])
        return super().forward(features)


class Layer(nn.Sequential):
    def __init__(
        self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, *, groups: int = 1, relu: bool = True
    ) -> None:
        convolution = _Convolution(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        norm = nn.BatchNorm2d(outputs, momentum=0.02)  # the usual 0.1 follows the last few scenes too closely
        super().__init__(convolution, norm, nn.ReLU(inplace=True) if relu else nn.Identity())


class _Bottleneck(nn.Sequential):
    """An inverted bottleneck. `first` and `middle` are the sizes of its two depthwise kernels, or 0 for none."""

    def __init__(self, inputs: int, hidden: int, outputs: int, first: int, middle: int) -> None:
        self.residual = inputs == outputs
        super().__init__(
            *([Layer(inputs, inputs, first, groups=inputs, relu=False)] if first else []),
            Layer(inputs, hidden, 1),
            *([Layer(hidden, hidden, middle, 1 if self.residual else 2, groups=hidden)] if middle else []),
            Layer(hidden, outputs, 1, relu=False),
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features) if self.residual else super().forward(features)


class Encoder(nn.ModuleList):
    """MobileNetV4-Conv-Small: images (batch, 3, height, width) of about unit spread -> features of each of WIDTHS.

    timm has the same network, but importing it takes two seconds, which is half of a small solve.
    """

    def __init__(self) -> None:
        last = [(512, 5, 5), (512, 0, 5), (384, 0, 5), (512, 0, 3), (512, 0, 3)]
        super().__init__(
            [
                Layer(3, 32, 3, 2),
                nn.Sequential(Layer(32, 32, 3, 2), Layer(32, 32, 1)),
                nn.Sequential(Layer(32, 96, 3, 2), Layer(96, 64, 1)),
                nn.Sequential(
                    _Bottleneck(64, 192, 96, 5, 5),
                    *(_Bottleneck(96, 192, 96, 0, 3) for _ in range(4)),
                    _Bottleneck(96, 384, 96, 3, 0),
                ),
                nn.Sequential(
                    _Bottleneck(96, 576, 128, 3, 3),
                    *(_Bottleneck(128, hidden, 128, first, middle) for hidden, first, middle in last),
                ),
            ]
        )

    def forward(self, images: torch.Tensor) -> list[torch.Tensor]:
        levels = [images.to(next(self.parameters()).dtype)]
        for stage in self:
            levels.append(stage(levels[-1]))
        return levels[1:]

    def freeze_depthwise(self) -> None:
        """These kernels are few and general, and on a CPU their gradients take a third of a step."""
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.requires_grad_(False)

    def start_from(self, path: Path) -> None:
        """Take the ImageNet weights in timm's file of this architecture, whose layers have other names."""
        theirs = read_weights(path)[0]
        order = ("dw_start", "pw_exp", "dw_mid", "pw_proj")
        layers = [("conv_stem", "bn1")]
        for block in sorted({".".join(key.split(".")[:3]) for key in theirs if key.startswith("blocks.")}):
            layers += [(f"{block}.conv", f"{block}.bn1")]
            layers += [(f"{block}.{part}.conv", f"{block}.{part}.bn") for part in order]
        tensors = []
        for convolution, norm in layers:
            if f"{convolution}.weight" in theirs:
                tensors.append(theirs[f"{convolution}.weight"])
                tensors += [theirs[f"{norm}.{name}"] for name in nn.BatchNorm2d(1).state_dict()]
        fill(self, dict(zip(self.state_dict(), tensors, strict=False)), path)


class Decoder(nn.Module):
    """A feature pyramid over the encoder's last levels. `widths` and its features run from fine to coarse."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        coarser = [*widths[1:], WIDTHS[-1]]
        skips = WIDTHS[-1 - len(widths) : -1]
        self.across = nn.ModuleList(Layer(*pair, 1, relu=False) for pair in zip(skips, widths, strict=True))
        self.narrow = nn.ModuleList(Layer(*pair, 1, relu=False) for pair in zip(coarser, widths, strict=True))
        self.merge = nn.ModuleList(Layer(width, width) for width in widths)

    def forward(self, levels: list[torch.Tensor]) -> list[torch.Tensor]:
        pyramid = [levels[-1]]
        for index in range(-1, -1 - len(self.merge), -1):
            above = functional.interpolate(self.narrow[index](pyramid[0]), scale_factor=2)
            merged = functional.relu(self.across[index](levels[index - 1]) + above)
            pyramid.insert(0, merged + self.merge[index](merged))
        return pyramid


def fused(network: nn.Module) -> nn.Module:
    """The network for inference, with each batch norm folded into its convolution."""
    for layer in network.eval().modules():
        if isinstance(layer, Layer):
            layer[0], layer[1] = nn.utils.fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()  # type: ignore[arg-type, type-var]
    return network
