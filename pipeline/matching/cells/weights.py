"""How much each signal counts, in log-odds per unit. `python -m tests.benchmarks.signals` fits them."""

BROAD = (11.0, 0.5, 0.45)  # pattern, colour, contrast
LISTED = (2.2, 0.15, 0.2, 5.0, 1.8, 0.5, 0.25)  # the same, then detail, hue, slide and strain of the aligned fit
CLASSIFIER = 0.6
