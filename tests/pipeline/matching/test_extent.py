import numpy as np

from pipeline.core.lattice import Lattice, centres_of
from pipeline.geometry.cover import Cover
from pipeline.matching.built.comparison import CellFit
from pipeline.matching.built.extent import true_extent
from tests.conftest import ring

CARD, TABLE = np.array([20.0, 5, -30]), np.array([70.0, 10, 30])


def test_a_plain_stretch_that_the_card_map_lacks_is_followed_by_its_colour_and_no_further():
    printed, plain = [(0, col) for col in range(4)], [(0, col) for col in range(4, 9)]

    def compare(_to_photo, cells):
        return [
            CellFit(2.0 * (cell in printed), place, CARD if cell in printed + plain else TABLE, CARD, 9 * (cell[1] < 4))
            for cell, place in zip(cells, centres_of(cells), strict=True)
        ]

    start = Lattice(tuple(printed), np.diag([50.0, 50, 1]))
    lattice, shown = true_extent(start, Cover([ring(0, 0, 200, 50)]), compare, np.zeros((5, 12)))
    assert (lattice.cells, shown) == ((*printed, *plain), set(printed))
