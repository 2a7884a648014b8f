"""What project.json holds of a free cut's evidence. Each complex number is stored as its x and y."""

from typing import Self

import numpy as np
from msgspec import Struct

from models.arrays import Array
from pipeline.core.free_cut import FreeCut, InPicture, Poses
from pipeline.project.arrays import Load, Store, StoredArray

FOLDER = "evidence/free"


class StoredInPicture(Struct):
    size: tuple[float, float]
    edge: StoredArray
    pose_pieces: StoredArray
    points: StoredArray
    spins: StoredArray
    odds: StoredArray
    elsewhere: StoredArray

    @classmethod
    def of(cls, picture: InPicture, store: Store) -> Self:
        poses = picture.poses
        return cls(
            size=picture.size,
            edge=store(f"{FOLDER}/edge", _pairs(picture.edge)),
            pose_pieces=store(f"{FOLDER}/pose_pieces", poses.piece.astype(np.int64)),
            points=store(f"{FOLDER}/points", _pairs(poses.at)),
            spins=store(f"{FOLDER}/spins", _pairs(poses.spin)),
            odds=store(f"{FOLDER}/odds", poses.odds),
            elsewhere=store(f"{FOLDER}/elsewhere", picture.elsewhere),
        )

    def value(self, load: Load) -> InPicture:
        poses = Poses(load(self.pose_pieces), _complex(load(self.points)), _complex(load(self.spins)), load(self.odds))
        return InPicture(self.size, _complex(load(self.edge)), poses, load(self.elsewhere))


class StoredFreeCut(Struct):
    levels: StoredArray
    outlines: StoredArray
    colours: StoredArray
    chance_odds: StoredArray
    tracing: float
    picture: StoredInPicture | None = None
    awaits_grid: bool = False

    @classmethod
    def of(cls, cut: FreeCut, store: Store) -> Self:
        return cls(
            levels=store(f"{FOLDER}/levels", cut.levels),
            outlines=store(f"{FOLDER}/outlines", _pairs(cut.outlines)),
            colours=store(f"{FOLDER}/colours", cut.colours),
            chance_odds=store(f"{FOLDER}/chance_odds", cut.chance_odds),
            tracing=cut.tracing,
            picture=StoredInPicture.of(cut.picture, store) if cut.picture else None,
            awaits_grid=cut.awaits_grid,
        )

    def value(self, load: Load) -> FreeCut:
        return FreeCut(
            levels=load(self.levels),
            outlines=_complex(load(self.outlines)),
            colours=load(self.colours),
            chance_odds=load(self.chance_odds),
            tracing=self.tracing,
            picture=self.picture.value(load) if self.picture else None,
            awaits_grid=self.awaits_grid,
        )


def _pairs(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1, dtype=np.float32)


def _complex(pairs: Array) -> Array:
    return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]
