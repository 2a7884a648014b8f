"""The sizes of the classifier: as published, and as two cores afford."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

Sizes = Literal["shipped", "published"]

SPAN = 1.6  # cells across a view, which is centred on a cell or a piece's body and so holds the tabs too
CANDIDATES = 6


@dataclass(frozen=True)
class Config:
    backbone: str  # a Hugging Face name, or a folder
    layers: tuple[int, ...]  # whose patch tokens are read; 0 is the embedding, and deeper layers are never run
    view: int  # pixels along a view, a multiple of the backbone's patch
    hidden: int  # inside the shared projection
    width: int  # of a projected token
    guided: bool  # add what a small head needs on real photos: see GuidedHead
    fine_tune: float = 0  # share of the training budget that goes to the second phase
    heads: int = 8
    anchored: bool = False  # add the score to DINOv2's own patch cosine: see AnchoredHead
    detail: int = 0  # channels of the descriptors of fine detail, if any: see Detail
    rank: int = 0  # of the updates that the second phase learns; with 0 it trains the whole backbone
    candidates: int = CANDIDATES  # cells that a piece meets in a step of training
    turns: int = 4  # at which it meets each; with 1, only at the turn that the shortlist gave

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Config":
        fields = json.loads(text)
        return cls(**fields | {"layers": tuple(fields["layers"])})


PUBLISHED = Config("facebook/dinov2-base", (12,), view=224, hidden=768, width=768, guided=False, fine_tune=0.3)
SHIPPED = Config(
    "facebook/dinov2-small",
    (4,),
    view=84,
    hidden=160,
    width=64,
    guided=True,
    fine_tune=0.3,
    anchored=True,
    detail=32,
    rank=8,
    candidates=4,
    turns=1,
)
CONFIGS: dict[Sizes, Config] = {"shipped": SHIPPED, "published": PUBLISHED}
