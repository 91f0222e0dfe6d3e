"""A folder a paper: its lesson, its experiments, and a computed verdict on each of its claims."""

from socialrec_core.papers.imf.experiments import PAPER as IMF
from socialrec_core.papers.imf.lesson import LESSON as IMF_LESSON
from socialrec_core.papers.mrnmf.experiments import PAPER as MRNMF
from socialrec_core.papers.mrnmf.lesson import LESSON as MRNMF_LESSON
from socialrec_core.papers.stlistrank.experiments import PAPER as STLISTRANK
from socialrec_core.papers.stlistrank.lesson import LESSON as STLISTRANK_LESSON

PAPERS = {paper.model: paper for paper in (IMF, STLISTRANK, MRNMF)}
"""By the name of the model that each proposes."""
LESSONS = {lesson.model: lesson for lesson in (IMF_LESSON, STLISTRANK_LESSON, MRNMF_LESSON)}
"""By model, as in `PAPERS`."""
