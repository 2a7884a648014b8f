"""From photos of loose pieces to a solved board.

Throughout: images are RGB uint8, x runs right and y down, angles are degrees clockwise, and a turn is a
clockwise quarter turn. Sides and directions count 0 to 3 clockwise from the top, so after `turn` turns
side `s` of a piece faces direction `(s + turn) % 4`.
"""
