"""The classifier alone on real pieces, beside the cosine of untrained DINOv2 patches, and what it costs.

python -m tests.benchmarks.classifier CASE... [--pieces 25] [--models DIR] [--cosine facebook/dinov2-base]

Corners and grid are given, and every method sees the same views. There are three sets:
  doubtful  every piece that matching is unsure of, with its true spot and the five best wrong ones on its shortlist
  random    some pieces of each case, with the true cell and five at random, each at four turns
  hard      the same pieces, with the five cells that a plain masked correlation likes best
"""

import argparse
import time
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import softmax

from models.classifier.backbone import load_backbone
from models.classifier.config import CANDIDATES
from models.classifier.metrics import measure
from models.classifier.network import as_tensor, four_turns, predict
from models.classifier.views import cell_views
from models.devices import in_bfloat16
from pipeline import Hints, Job, detect
from pipeline.images import load_pixels
from pipeline.matching.axes import piece_axes
from pipeline.matching.cells import signals
from pipeline.matching.cells.outlines import flat_odds
from pipeline.matching.cells.rerank import classifier, part_scores, turned_views, view_of
from pipeline.matching.grid.registration import register
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.training.labelled import read_case

CPU = torch.device("cpu")
LAYERS = tuple(range(1, 13))
KINDS = ("random", "hard")


def correlations(pieces, cells):
    """(pieces, cells): zero-mean, normalised and under the mask, at the best turn."""
    turned, cells = four_turns(F.avg_pool2d(pieces, 4)).flatten(-2), F.avg_pool2d(cells, 4).flatten(-2)
    weights = turned[:, :, 3] / turned[:, :, 3].sum(-1, keepdim=True)
    centred = turned[:, :, :3] - torch.einsum("ptcn,ptn->ptc", turned[:, :, :3], weights)[..., None]
    means = torch.einsum("ptn,kcn->ptkc", weights, cells)
    cell_variance = weights @ cells.square().sum(1).T - means.square().sum(-1)
    own_variance = (centred.square().sum(2) * weights).sum(-1, keepdim=True)
    products = torch.einsum("ptcn,ptn,kcn->ptk", centred, weights, cells)
    return (products / ((cell_variance + 1e-4) * (own_variance + 1e-4)).sqrt()).amax(1)


def choose_candidates(pieces, cells, answers):
    """(pieces, 2 * CANDIDATES) cells: the random set and then the hard one, each with the true cell first."""
    chances = torch.rand(len(pieces), len(cells), generator=torch.Generator().manual_seed(0))
    orders = (order.scatter(1, answers[:, None], 2) for order in (chances, correlations(pieces, cells)))
    return torch.cat([order.topk(CANDIDATES).indices for order in orders], 1)


def patch_cosines(backbone, view, pieces, axes, flat, grid, shortlist):
    """(layer, pieces, k): the mean cosine of facing patches, under the piece."""

    def tokens(views):
        return F.normalize(backbone(views).unflatten(-1, (len(LAYERS), -1)), dim=-1)

    cells, cosines = cell_views(flat, grid, view), []
    cell_tokens = lru_cache(500)(lambda row, col: tokens(as_tensor(cells[row, col][None].copy(), CPU))[0])
    for piece, own_axes, choices in zip(pieces, axes, shortlist, strict=True):
        turns, turn_of = np.unique(choices[:, 2], return_inverse=True)
        views = as_tensor(turned_views(piece, own_axes, flat, grid, turns, view), CPU)
        cover = F.normalize(F.avg_pool2d(views[:, 3:], backbone.patch).flatten(1), p=1)
        facing = torch.stack([cell_tokens(row, col) for row, col, _ in choices.tolist()])
        cosines.append((tokens(views)[turn_of] * facing).sum(-1).mul(cover[turn_of, :, None]).sum(1).T)
    return torch.stack(cosines, 1)


def every_method(backbone, job, *pairs):
    """Each method's (pieces, k) scores."""
    parts = torch.from_numpy(part_scores(*pairs, job))
    cosines = patch_cosines(backbone, classifier(job).config.view, *pairs)
    named = {"classifier": parts.mean(0)} | dict(zip(("its head alone", "its detail alone"), parts, strict=False))
    return named | {f"cosine, layer {layer}": own for layer, own in zip(LAYERS, cosines, strict=True)}


@torch.inference_mode()
def exhaustive_seconds(network, pieces, cells):
    """For one look at every piece, turn and cell, extrapolated from the cost of a view and of a pair."""
    views = torch.rand(32, 4, network.config.view, network.config.view, device=network.device)
    start = time.perf_counter()
    features = [network.embed(part)[0] for part in views.split(16)][-1]
    features.tokens.cpu()
    embedded = time.perf_counter()
    for _ in range(8):
        network.compare(features.take(np.arange(4)[None]), features.take(np.arange(16)[None])).cpu()
    per_view, per_pair = (embedded - start) / 32, (time.perf_counter() - embedded) / (8 * 4 * 16)
    return per_view * (4 * pieces + cells) + per_pair * 4 * pieces * cells


def matched(case, pieces, job):
    """The picture as matching flattens it, each piece's shortlist, and the odds of its choices."""
    picture, patches = Picture(load_pixels(case.picture)), Patches.of(pieces)
    where = register(Queries.of(pieces, patches), picture, Hints(grid=case.grid), case.corners, None, job)
    found = signals.measure(patches, flat_odds(pieces), np.array([p.photo for p in pieces]), picture, where, job)
    return picture.flat(where.frame, MATCHING.classifier_cell_px, pad=0), found.shortlist, signals.listed_odds(found)


def score_doubtful(case, pieces, job, backbone):
    """Whether each method puts the true spot first, for each doubtful piece that has it on its shortlist."""
    flat, shortlist, odds = matched(case, pieces, job)
    is_true = np.zeros(shortlist.shape, bool)
    for piece, spot in case.answers(pieces):
        index = pieces.index(piece)
        is_true[index] = shortlist[index] == np.ravel_multi_index((spot.turn, spot.row, spot.col), (4, *case.grid))
    if not len(
        asked := np.flatnonzero(is_true.any(axis=1) & (softmax(odds, axis=1).max(axis=1) < MATCHING.doubtful_chance))
    ):
        return {}
    chosen = asked[:, None], np.argsort(-np.where(is_true, np.inf, odds)[asked], axis=1)[:, :CANDIDATES]
    turn, row, col = np.unravel_index(shortlist[chosen], (4, *case.grid))
    pairs = [pieces[i] for i in asked], piece_axes(pieces)[0][asked], flat, case.grid, np.dstack([row, col, turn])
    scores = {"correlation": torch.from_numpy(odds[chosen])} | every_method(backbone, job, *pairs)
    return {method: own[:, 0] > own[:, 1:].amax(1) for method, own in scores.items()}


def score_some(case, pieces, most, job, backbone):
    """Each method's (pieces, candidates, turn) logits, and the true turns."""
    answers = case.answers(pieces)
    answers = [answers[i] for i in np.random.default_rng(0).permutation(len(answers))[:most]]
    some, flat, view = [piece for piece, _ in answers], case.flat_picture(), classifier(job).config.view
    views = as_tensor(np.stack([view_of(piece, view) for piece in some]), CPU)
    cells = as_tensor(cell_views(flat, case.grid, view).copy(), CPU).flatten(0, 1)
    candidates = choose_candidates(views, cells, torch.tensor([s.row * case.grid.cols + s.col for _, s in answers]))
    rows, cols = np.divmod(candidates.numpy()[..., None], case.grid.cols)
    shortlist = np.stack(np.broadcast_arrays(rows, cols, np.arange(4)), -1).reshape(len(some), -1, 3)
    axes = piece_axes(pieces)[0][[pieces.index(piece) for piece in some]]
    scores = every_method(backbone, job, some, axes, flat, case.grid, shortlist)
    turns = torch.tensor([spot.turn for _, spot in answers])
    return {method: own.unflatten(1, (-1, 4)) for method, own in scores.items()}, turns


def figures(logits, turns):
    sets = logits.split(CANDIDATES, 1)
    return {kind: measure(predict(own), torch.zeros_like(turns), turns) for kind, own in zip(KINDS, sets, strict=True)}


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--pieces", type=int, default=25, help="at most, from each case, for the random and hard sets")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--cosine", default="facebook/dinov2-small", help="the DINOv2 whose cosines are compared")
    options = parser.parse_args()
    job, backbone = Job(models=options.models), in_bfloat16(load_backbone(options.cosine, LAYERS))
    hits, all_logits, all_turns = defaultdict(dict), defaultdict(list), []
    for folder in options.cases:
        if case := read_case(folder):
            pieces = detect(case.photos, job).pieces
            for method, right in score_doubtful(case, pieces, job, backbone).items():
                hits[method][folder.name] = right
            if options.pieces:
                logits, turns = score_some(case, pieces, options.pieces, job, backbone)
                all_turns.append(turns)
                for method, own in logits.items():
                    all_logits[method].append(own)
    print("doubtful pieces:", {name: len(own) for name, own in hits["classifier"].items()})
    for method, cases in hits.items():
        share = torch.cat(list(cases.values())).float().mean()
        print(f"  {method}: {100 * share:.1f}", [int(own.sum()) for own in cases.values()])
    print(f"{sum(map(len, all_turns))} pieces:")
    for method, parts in all_logits.items():
        for kind, metrics in figures(torch.cat(parts), torch.cat(all_turns)).items():
            print(f"  {method}, {kind}: {metrics}")


if __name__ == "__main__":
    main()
