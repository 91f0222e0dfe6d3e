import socialrec_core as sr
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.ui.train.player import Player


def test_a_superseded_script_run_cannot_change_what_the_next_one_shows():
    data = sr.load("classroom")
    first, stale = (Recipe.of(data, "imf", values={"omega": omega}) for omega in (0.1, 0.9))
    old = Player(data)
    old.load([first])
    old.runs[0].advance()
    new = old.hand_over()
    old.load([stale])
    old.pause()
    assert [live.recipe for live in new.runs] == [first]
    assert new.playing
    assert new.runs[0].advance().step.iteration == 1
    assert new.earlier == []
