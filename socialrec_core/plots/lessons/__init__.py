"""Each paper's method step by step on the `classroom` sample, with the numbers that the models compute."""

from socialrec_core.plots.lessons import imf, mrnmf, stlistrank

LESSONS = {lesson.model: lesson for lesson in (imf.LESSON, stlistrank.LESSON, mrnmf.LESSON)}
"""By model, as in `PAPERS`."""
