"""What a person can do to a board. Each edit returns a new board, with the pieces that it touched pinned."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from pipeline.board import Board, Grid, Spot


def place(board: Board, targets: Mapping[int, Spot]) -> Board:
    """Put pieces at spots. A piece in the way loses its pin and tick, and takes a vacated cell or goes to the tray.

    An island, the main board too, grows to hold a spot beyond its bounds.
    """
    occupants = board.occupants()
    in_the_way = [occupants[spot.cell] for spot in targets.values() if spot.cell in occupants]
    displaced = {piece_id for piece_id in in_the_way if piece_id not in targets}
    arrivals = {spot.cell: piece_id for piece_id, spot in targets.items()}
    spots = {**board.spots, **targets}
    for piece_id in displaced:
        vacated: Spot | None = board.spots[piece_id]
        while vacated and vacated.cell in arrivals:
            vacated = board.spots.get(arrivals[vacated.cell])
        if vacated:
            spots[piece_id] = vacated._replace(turn=board.spots[piece_id].turn)
        else:
            del spots[piece_id]
    confidence = {**board.confidence, **dict.fromkeys(displaced, 0.0), **dict.fromkeys(targets, 1.0)}
    placed = replace(
        board,
        spots=spots,
        confidence={piece_id: confidence.get(piece_id, 0.0) for piece_id in spots},
        pins=(board.pins - displaced).union(targets),
        laid=board.laid - displaced,
        bans=board.bans - {(piece_id, spot.row, spot.col) for piece_id, spot in targets.items() if not spot.island},
    )
    for island in {spot.island for spot in targets.values()}:
        placed = _count_from_zero(placed, island)
    return placed


def to_tray(board: Board, piece_ids: Collection[int]) -> Board:
    return replace(lift(board, piece_ids), pins=board.pins.union(piece_ids))


def ban(board: Board, piece_ids: Collection[int]) -> Board:
    """ "Not here": lift pieces off the main board, and leave assembly to find them another place."""
    cells = {(i, spot.row, spot.col) for i, spot in board.spots.items() if i in piece_ids and not spot.island}
    points = {(i, place.x, place.y) for i, place in board.places.items() if i in piece_ids and not place.island}
    banned = {piece_id for piece_id, _, _ in (*cells, *points)}
    return replace(
        lift(board, banned),
        pins=board.pins - banned,
        laid=board.laid - banned,
        bans=board.bans | cells,
        place_bans=board.place_bans | points,
    )


def toggle_pins(board: Board, piece_ids: Collection[int]) -> Board:
    """Pin pieces where they are. If all are pinned already, forget what was said of them instead."""
    if board.pins.issuperset(piece_ids):
        bans = frozenset(entry for entry in board.bans if entry[0] not in piece_ids)
        place_bans = frozenset(entry for entry in board.place_bans if entry[0] not in piece_ids)
        return replace(board, pins=board.pins.difference(piece_ids), bans=bans, place_bans=place_bans)
    sure = {piece_id: 1.0 for piece_id in piece_ids if piece_id in board.placed}
    return replace(board, pins=board.pins.union(piece_ids), confidence={**board.confidence, **sure})


def toggle_laid(board: Board, piece_ids: Collection[int]) -> Board:
    all_laid = board.laid.issuperset(piece_ids)
    return replace(board, laid=board.laid.difference(piece_ids) if all_laid else board.laid.union(piece_ids))


def turn_board(board: Board, turns: int) -> Board:
    return replace(board, turn=(board.turn + turns) % 4)


def park(board: Board, piece_id: int, row: int, col: int) -> Board:
    """Show this piece's island so that the piece lies at a row and column beside the main board."""
    members = island_of(board, piece_id)
    others = {i: cell for i, cell in board.parked.items() if i not in members}
    return replace(board, parked={**others, piece_id: (row, col)})


def island_of(board: Board, piece_id: int) -> set[int]:
    sites = board.spots or board.places
    return {i for i, site in sites.items() if site.island == sites[piece_id].island}


def turned_as_one(spots: Mapping[int, Spot], turns: int) -> dict[int, Spot]:
    """Where pieces of one island go when turned together. Their top-left bound stays."""
    turned = dict(spots)
    top = min(spot.row for spot in spots.values())
    left = min(spot.col for spot in spots.values())
    for _ in range(turns % 4):
        bottom = max(spot.row for spot in turned.values())
        turned = {
            piece_id: Spot(top + col - left, left + bottom - row, (turn + 1) % 4, island)
            for piece_id, (row, col, turn, island) in turned.items()
        }
    return turned


def lift(board: Board, piece_ids: Collection[int]) -> Board:
    """Off the board, with nothing else changed."""
    return replace(
        board,
        spots={i: spot for i, spot in board.spots.items() if i not in piece_ids},
        places={i: place for i, place in board.places.items() if i not in piece_ids},
        confidence={i: chance for i, chance in board.confidence.items() if i not in piece_ids},
    )


def _count_from_zero(board: Board, island: int) -> Board:
    members = {i: spot for i, spot in board.spots.items() if spot.island == island}
    down = -min(spot.row for spot in members.values())
    right = -min(spot.col for spot in members.values())
    if not island:
        down = max(down, 0)
        right = max(right, 0)
        rows = max(board.grid.rows, *(spot.row + 1 for spot in members.values()))
        cols = max(board.grid.cols, *(spot.col + 1 for spot in members.values()))
        bans = frozenset((i, row + down, col + right) for i, row, col in board.bans)
        marks = {(row + down, col + right): filled for (row, col), filled in board.marks.items()}
        board = replace(board, grid=Grid(rows + down, cols + right), bans=bans, marks=marks)
    if not down and not right:
        return board
    shifted = {i: spot._replace(row=spot.row + down, col=spot.col + right) for i, spot in members.items()}
    return replace(board, spots={**board.spots, **shifted})
