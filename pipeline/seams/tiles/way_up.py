"""Which way up PuzLM would stand a whole picture, by reading it as a 3x3 puzzle."""

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.assembly.sequence.reading import read
from pipeline.core.evidence import Evidence
from pipeline.seams.tiles.views import face_size, features_of, tokens_of
from pipeline.system.job import Job
from pipeline.system.puzlm import puzlm


def ways_up(picture: Pixels, job: Job) -> Array:
    """(turn,): log-odds that each turn stands it upright. Raises BackboneError where DINOv2 cannot be had."""
    size = face_size(job)
    square = cv2.resize(picture, (3 * size, 3 * size), interpolation=cv2.INTER_AREA)
    faces = np.stack([face for row in np.vsplit(square, 3) for face in np.hsplit(row, 3)])
    evidence = Evidence(tokens=tokens_of(faces, job, 4), features=features_of(faces, job, 4))
    return read(puzlm(job), evidence, np.zeros(9, int), 9).ways_up.sum(axis=0)
