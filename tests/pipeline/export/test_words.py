from dataclasses import replace

from pipeline.board import Board
from pipeline.export import summary, verdict
from pipeline.puzzle import Puzzle


def test_verdicts(true_puzzle):
    assert verdict(true_puzzle) == "12 of 12 sure"
    assert verdict(replace(true_puzzle, board=Board())) == "12 pieces in the tray"
    assert verdict(Puzzle()) == "No pieces"


def test_the_summary_names_all_that_is_amiss(unfinished):
    assert summary(unfinished).splitlines() == [
        "3 rows by 4 columns: 10 of 11 sure, 3 cells empty, 1 island, 1 in the tray.",
        "Doubtful: piece 2.",
        "Set aside (stray): piece 1.",
        "Empty cells, as (row, column) from 1: (1, 1), (3, 3), (3, 4).",
        "The picture is dark.",
        "Stages: YOLO, crops.",
    ]


def test_cells_are_counted_as_the_turned_board_shows_them(unfinished):
    turned = summary(replace(unfinished, board=replace(unfinished.board, turn=1)))
    assert turned.startswith("4 rows by 3 columns")
    assert "(1, 3), (3, 1), (4, 1)" in turned


def test_a_stray_put_on_the_board_counts_again(true_puzzle, unfinished):
    assert summary(replace(true_puzzle, aside=unfinished.aside)) == "3 rows by 4 columns: 12 of 12 sure."
