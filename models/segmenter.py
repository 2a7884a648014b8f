"""SAM 2.1, which outlines whatever is in a box. It helps to label training photos, and takes no part in a solve."""

from typing import Any

import cv2
import torch
from transformers import Sam2Config, Sam2Model

from models.arrays import Array, Pixels
from models.errors import WeightsError

NAME = "facebook/sam2.1-hiera-tiny"
REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"
SIDE = 384  # pixels: enough for one piece, at a seventh of the cost of the published 1,024
STRIDES = (4, 8, 16)


class Segmenter:
    def __init__(self) -> None:
        try:
            config: Any = Sam2Config.from_pretrained(NAME, revision=REVISION)
            config.prompt_encoder_config.image_size = SIDE
            config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in STRIDES]
            self._network = Sam2Model.from_pretrained(NAME, revision=REVISION, config=config, use_safetensors=True)
        except OSError as error:
            raise WeightsError(f"{NAME} could not be downloaded. Labelling needs the internet once.") from error

    @torch.inference_mode()
    def __call__(self, view: Pixels, box: Array) -> Array:
        """A square view of SIDE pixels -> the logit that each belongs to the thing in the box."""
        image = (torch.from_numpy(view).permute(2, 0, 1)[None] / 255 - 0.45) / 0.226
        seen = self._network(image, input_boxes=torch.tensor(box).float()[None, None], multimask_output=False)
        return cv2.resize(seen.pred_masks[0, 0, 0].numpy(), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
