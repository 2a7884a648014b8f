"""Evidence that two sides are mates."""

from pipeline.seams.interlocking import flat_evidence, seam_evidence

__all__ = ["flat_evidence", "seam_evidence"]
