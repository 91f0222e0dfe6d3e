"""The Papers page's first part: a method step by step, and then its exercises."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import streamlit as st

from socialrec_core.data.spec import unknown
from socialrec_core.models.method import method
from socialrec_core.papers import EXERCISES, LESSONS, classroom
from socialrec_core.papers.exercises import DIRECTIONS, Exercise, OnSlide, OnTrainPage
from socialrec_core.papers.experiment import Paper
from socialrec_core.papers.slide import Chart, Picture, Slide, Table
from socialrec_core.ui.papers.tables import table_html
from socialrec_core.ui.papers.trial import show_summary
from socialrec_core.ui.tab.address import PRESET, as_text
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.taste_view import show_taste_map
from socialrec_core.ui.widgets.text import plain

_FORMS = {"paper": "As published", "recommended": "Repaired"}
_MAP_HEIGHT = 370
_HOW_TO_READ = (
    "**Click any number to see its sum.** Numbers in *italics* were learned by training, and all others"
    " follow by hand. The steps use the synthetic classroom sample, whose three communities were planted."
)


def _back_and_next(key: str, at: int, titles: dict[str, str]) -> None:
    """After the last step, Next goes on to the experiments."""
    before, after = str(at - 1), str(at + 1)
    st.button(
        "Back",
        help=titles.get(before, "This is the first step."),
        icon=":material/arrow_back:",
        disabled=not at,
        on_click=current_tab().remember,
        args=(key, before),
    )
    st.button(
        "Next",
        help=titles.get(after, "The paper's experiments."),
        icon=":material/arrow_forward:",
        type="primary",
        on_click=current_tab().remember,
        args=(key, after) if after in titles else ("part", "experiments"),
    )


def _show_picture(picture: Picture) -> None:
    if isinstance(picture, Table):
        st.html(table_html(picture))
    elif isinstance(picture, Chart):
        chart(picture.draw(), key=f"picture:{picture.title}", config={"displayModeBar": False})
    else:
        names = classroom.users()[1], classroom.places()[1]
        cores = np.zeros(len(picture.users), bool) if picture.cores is None else picture.cores
        show_taste_map(picture.users, picture.places, *names, picture.communities, cores, "map", _MAP_HEIGHT)


def _show_side(pictures: Sequence[Picture], linked: str) -> None:
    titles = [picture.title for picture in pictures]
    tabs = st.tabs([plain(title) for title in titles], default=plain(linked) if linked in titles else None)
    for tab, picture in zip(tabs, pictures, strict=True):
        with tab:
            _show_picture(picture)


def _show_slide(slide: Slide) -> None:
    # An exercise's link names the table that holds its number.
    linked = current_tab().recall("table", "", str)
    st.container(key="slide_text").markdown(slide.text)
    if slide.formula:
        st.latex(slide.formula)
    for column, pictures in zip(st.columns(2, gap="medium"), (slide.left, slide.right), strict=True):
        with column:
            _show_side(pictures, linked)


def _show_idea(paper: Paper, cover: Picture, formula: str) -> None:
    show_summary(paper)
    words, picture = st.columns([3, 2], gap="medium")
    words.subheader(f"The idea of {paper.title}", anchor=False)
    words.caption(plain(paper.citation))
    words.markdown(paper.idea)
    with picture:
        _show_picture(cover)
    st.latex(formula)


def _link(text: str, state: OnSlide | OnTrainPage) -> str:
    return f"[{text}]({state.page}?{urlencode({key: as_text(value) for key, value in state.query.items()})})"


def _checked_guess(text: str) -> str:
    if text not in DIRECTIONS:
        raise unknown("prediction", text, DIRECTIONS)
    return text


def _show_exercise(exercise: Exercise, number: int, key: str) -> None:
    """The answer is computed only once a prediction has been made."""
    tab = current_tab()
    guess = tab.recall(key, "", _checked_guess)
    st.markdown(f"**{number}.** {exercise.question}")
    with st.container(horizontal=True, vertical_alignment="center"):
        change = partial(tab.remember, key)
        controls.held(
            st.segmented_control,
            "Your prediction",
            key,
            guess or None,
            change,
            options=DIRECTIONS,
            label_visibility="collapsed",
        )
        st.markdown(_link("Open the starting state", exercise.before), width="content")
    if guess:
        answer = exercise.answer()
        mark = ":green-badge[Right]" if guess == answer.direction else ":orange-badge[Not quite]"
        numbers = f"from **{answer.before}** to **{answer.after}**"
        st.markdown(
            f"{mark} {answer.direction}: {numbers}. {exercise.why} {_link('See it live', exercise.after)}"
        )


def show_lesson(paper: Paper, toolbar: Any) -> None:
    lesson, chosen = LESSONS[paper.model], method(paper.model)
    with st.sidebar:
        preset = controls.pick("Form", _FORMS, "form", PRESET.help, buttons=True)
        dial = chosen.params.specs()[lesson.dial]
        value = controls.parameter(replace(dial, default=dial.preset(preset)), f"{preset}_{dial.name}")
        st.caption(f"{_HOW_TO_READ}\n\n{paper.caveat}")
    slides, key = lesson.slides(preset, value), f"step_{paper.model}"
    steps = {str(number): f"{number}. {slide.title}" for number, slide in slides.items()}
    titles = {"0": "The idea"} | steps | {str(len(slides) + 1): "Exercises"}
    at = int(
        controls.pick("Step", titles, key, "Go to any step.", buttons=True, label_visibility="collapsed")
    )
    with toolbar:
        _back_and_next(key, at, titles)
    st.html(Path(__file__).with_suffix(".css"))
    with st.container(key="slide"):
        if not at:
            step, title = lesson.cover
            _show_idea(paper, slides[step].pictures[title], chosen.formula(chosen.params.of(preset)))
        elif at in slides:
            _show_slide(slides[at])
        else:
            st.markdown(
                "Predict first. The answer is then computed, from the same state that its link opens."
            )
            for number, exercise in enumerate(EXERCISES[paper.model], start=1):
                with st.container(border=True):
                    _show_exercise(exercise, number, f"guess_{paper.model}_{number}")
