"""Hand the pieces' tokens to PuzLM's encoder."""

import numpy as np
import torch

from models.arrays import Array
from models.puzlm.network import PuzLM, Reading
from models.puzlm.tokenizer import reading_order


@torch.inference_mode()
def read(network: PuzLM, tokens: Array, cell_count: int) -> tuple[Reading, Array]:
    """Encode (views, pieces, length) tokens, masks standing in for missing pieces; also gives each view's order."""
    present = torch.from_numpy(tokens.astype(np.int64))
    order = reading_order(present, network.config)
    masks = (0, 0, 0, cell_count - tokens.shape[1])
    ordered = torch.nn.functional.pad(present.take_along_dim(order[..., None], 1), masks, value=network.config.mask)
    return network.read(ordered), order.numpy()


def token_scores(reading: Reading, order: Array) -> tuple[Array, Array]:
    """The first view's (pieces, cells) log-chances and (pieces, 4, pieces, 4) seams, with the pieces as given."""
    step, cell_count = np.argsort(order), reading.prior.shape[2]
    seams = reading.seams[0].numpy().reshape(cell_count, 4, cell_count, 4)
    return reading.prior[0].log_softmax(1).numpy()[step], seams[step][:, :, step]
