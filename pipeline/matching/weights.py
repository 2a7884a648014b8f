"""How much each signal counts, in log-odds per unit. `python -m tests.benchmarks.signals` fits them."""

BROAD = (12.0, 0.5, 0.75)  # pattern, colour, contrast
LISTED = (0.8, 0.3, 0.55, 0.0, 7.0, 2.5, 1.05, 0.5)  # the same, then those of `Signals.close`
CLASSIFIER = 0.3
