"""From pixels to symbols: patches, PCA, k-means, and the order in which the model reads them."""

import math

import torch
from torch import Tensor, nn

from models.puzlm.config import Config

KMEANS_ROUNDS = 10


class Tokenizer(nn.Module):
    mean: Tensor
    axes: Tensor
    centres: Tensor
    kept: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("mean", torch.zeros(config.patch_values))
        self.register_buffer("axes", torch.eye(config.patch_values, config.features))
        self.register_buffer("centres", torch.zeros(config.vocabulary, config.features))
        self.register_buffer("kept", torch.tensor(config.kept), persistent=False)

    def patches(self, tiles: Tensor) -> Tensor:
        """(..., 3, tile, tile) pixels in 0..1 -> (..., length, values), in the super-token's order."""
        count = self.config.patches
        split = tiles.unflatten(-1, (count, -1)).unflatten(-3, (count, -1))
        return split.movedim((-4, -2), (-5, -4)).flatten(-3).flatten(-3, -2).index_select(-2, self.kept)

    def fit(self, patches: Tensor) -> None:
        """Learn the projection and the vocabulary from (count, values) patches."""
        from sklearn.decomposition import PCA  # slow to import, and solving has no use for it

        samples = patches.cpu().numpy()
        # Rounded as the weights file will round them, so that training and solving see the same tokens.
        self.mean.copy_(torch.from_numpy(samples.mean(axis=0)).half())
        if self.config.pca:
            pca = PCA(self.config.components, svd_solver="covariance_eigh").fit(samples)
            self.axes.copy_(torch.from_numpy(pca.components_.T.copy()).half())
        self.fit_centres(patches)

    def fit_centres(self, patches: Tensor, first: int = 0) -> None:
        """Learn the tokens from `first` on. Those before it keep their meaning."""
        from sklearn.cluster import KMeans

        centres = self.centres[first:]
        clusters = KMeans(len(centres), init="random", n_init=1, max_iter=KMEANS_ROUNDS, random_state=0)
        centres.copy_(torch.from_numpy(clusters.fit(self._project(patches).cpu().numpy()).cluster_centers_).half())

    def forward(self, tiles: Tensor) -> Tensor:
        """(..., 3, tile, tile) pixels in 0..1 -> (..., length) super-tokens."""
        points = self._project(self.patches(tiles))
        nearness = nn.functional.linear(points, self.centres, -self.centres.square().sum(1) / 2)
        # In two rounds, because a CPU finds a maximum ten times as fast as its index.
        blocks = nearness.unflatten(-1, (-1, math.gcd(64, len(self.centres))))
        block = blocks.amax(-1).argmax(-1, keepdim=True)
        return block[..., 0] * blocks.shape[-1] + blocks.take_along_dim(block[..., None], -2)[..., 0, :].argmax(-1)

    def edge_colours(self) -> Tensor:
        """(vocabulary, side, 3): the colour along each edge of the patch that a token stands for."""
        pixels = self.config.tile // self.config.patches
        basis = torch.cat([self.mean[None], self.axes.T]).view(-1, 3, pixels, pixels)
        edges = torch.stack([basis.rot90(side, (2, 3))[:, :, :2].mean((2, 3)) for side in range(4)], 1)
        return edges[0] + torch.tensordot(self.centres, edges[1:], 1)

    def _project(self, patches: Tensor) -> Tensor:
        return (patches - self.mean) @ self.axes


def reading_order(tokens: Tensor, config: Config) -> Tensor:
    """(puzzles, pieces): the order in which the model reads (puzzles, pieces, length) super-tokens."""
    order = torch.arange(tokens.shape[1], device=tokens.device).expand(len(tokens), -1)
    if config.lexicographic:
        for column in reversed(tokens.unbind(2)):
            order = order.gather(1, column.gather(1, order).argsort(dim=1, stable=True))
    return order


def serialise(pieces: Tensor, separator: Tensor | None) -> Tensor:
    """Join (puzzles, pieces, length, ...) tokens, or their embeddings, into one sequence for each puzzle."""
    if separator is None:
        return pieces.flatten(1, 2)
    return torch.cat([pieces, separator.to(pieces.dtype).expand_as(pieces[:, :, :1])], 2).flatten(1, 2)[:, :-1]
