"""The choices that define a PuzLM, saved with its weights."""

from dataclasses import dataclass

SIZES = (3, 4, 5)  # pieces along the square grids that it solves
VIEWS = 8  # of a piece: its four turns, and each of those mirrored left to right
TONES = 3  # in which each view is read where the tokens are all that there is
ALONE_VOCABULARY = 16384  # of the shipped weights for tokens alone

BACKBONE = "facebook/dinov2-small"
LAYERS = (5, 10)  # that are read: texture and colour; objects and their parts
PATCHES = 4  # along a piece
CHANNELS = 384  # of one layer
FEATURES = PATCHES**2, len(LAYERS) * CHANNELS  # of one view


@dataclass(frozen=True)
class Config:
    """The defaults suit some minutes on a GPU."""

    tile: int = 32  # pixels along a piece when it is tokenized
    patches: int = 4  # B: patches along a piece
    components: int = 32
    vocabulary: int = 4096

    # The paper's five ablation switches.
    pca: bool = True
    border: bool = True  # False keeps the inner patches too
    lexicographic: bool = True  # False leaves the pieces in the order given
    clockwise: bool = True  # False reads the patches in raster order
    separators: bool = True

    guided: bool = True  # our additions, without which a small model stays at chance
    sighted: bool = False  # the encoder can take DINOv2's features beside the tokens
    width: int = 256
    heads: int = 4
    hidden: int = 640
    encoder_layers: int = 4
    decoder_layers: int = 2
    dropout: float = 0.0
    pretrained: str = ""  # a BART on Hugging Face whose layers training starts from

    @property
    def features(self) -> int:
        """The length of a cluster centre."""
        return self.components if self.pca else self.patch_values

    @property
    def patch_values(self) -> int:
        return 3 * (self.tile // self.patches) ** 2

    @property
    def sides(self) -> list[list[int]]:
        """The patches along each side, clockwise, numbered in raster order."""
        last = self.patches - 1
        steps = range(self.patches)
        places = [[(0, i), (i, last), (last, last - i), (last - i, 0)] for i in steps]
        return [[row * self.patches + col for row, col in side] for side in zip(*places, strict=True)]

    @property
    def kept(self) -> list[int]:
        """The patches that make a piece's super-token, in its order."""
        ring = list(dict.fromkeys(patch for side in self.sides for patch in side))
        inner = [] if self.border else [patch for patch in range(self.patches**2) if patch not in ring]
        return ring + inner if self.clockwise else sorted(ring + inner)

    @property
    def mask(self) -> int:
        """The token that fills a missing piece. It sorts after every real one."""
        return self.vocabulary

    @property
    def separator(self) -> int:
        return self.vocabulary + 1


SMALL = Config(sighted=True, width=96, hidden=192, encoder_layers=1, decoder_layers=1)  # learns most on a CPU
LARGE = Config(sighted=True)
PAPER = Config(
    tile=96,
    components=1024,
    guided=False,
    width=768,
    heads=12,
    hidden=3072,
    encoder_layers=6,
    decoder_layers=6,
    dropout=0.1,
    pretrained="facebook/bart-base",
)
