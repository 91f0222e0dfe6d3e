"""A folder a paper: its lesson and exercises, its experiments, and a computed verdict on each claim."""

from socialrec_core.papers.imf import experiments as imf
from socialrec_core.papers.imf import lesson as imf_lesson
from socialrec_core.papers.mrnmf import experiments as mrnmf
from socialrec_core.papers.mrnmf import lesson as mrnmf_lesson
from socialrec_core.papers.stlistrank import experiments as stlistrank
from socialrec_core.papers.stlistrank import lesson as stlistrank_lesson

_LESSONS = imf_lesson, stlistrank_lesson, mrnmf_lesson

PAPERS = {each.PAPER.model: each.PAPER for each in (imf, stlistrank, mrnmf)}
"""By the name of the model that each proposes, as are `LESSONS` and `EXERCISES`."""
LESSONS = {each.LESSON.model: each.LESSON for each in _LESSONS}
EXERCISES = {each.LESSON.model: each.EXERCISES for each in _LESSONS}
