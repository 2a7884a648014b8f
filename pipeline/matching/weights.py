"""How much each signal counts, in log-odds per unit. `python -m tests.benchmarks.signals` fits them."""

BROAD = (8.0, 0.8, 0.8)  # pattern, colour, contrast
LISTED = (2.0, 0.8, 0.8, 1.0, 4.0, 1.0, 1.0, 1.0, 1.0)  # the same, then those of `Signals.close`
CLASSIFIER = 0.3
