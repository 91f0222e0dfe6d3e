"""The three papers' experiments, and a computed verdict on each of their claims."""

from socialrec_core.evaluation.papers import imf, mrnmf, stlistrank

PAPERS = {paper.model: paper for paper in (imf.PAPER, stlistrank.PAPER, mrnmf.PAPER)}
"""By the name of the model that each proposes."""
