import numpy as np
import pytest

from mixviz.plotting.film.frames import assignment_states, frames_of, parameter_states


@pytest.mark.parametrize("updates", [0, 1, 6, 19])
def test_a_short_run_keeps_every_frame(updates):
    assert frames_of(updates, 20).tolist() == list(range(2 * updates + 2))


@pytest.mark.parametrize(("updates", "most"), [(20, 20), (1000, 4), (1000, 33), (100_000, 120)])
def test_a_long_run_keeps_its_start_its_end_and_its_events(updates, most):
    frames = frames_of(updates, most, [updates // 2])
    assert len(frames) <= 2 * most
    assert (np.diff(frames) > 0).all()
    assert {0, 1, 2, 2 * (updates // 2), 2 * updates, 2 * updates + 1} <= set(frames.tolist())


def test_many_events_do_not_crowd_out_the_limit():
    assert len(frames_of(1000, 30, range(1000))) <= 60


def test_an_m_frame_pairs_new_parameters_with_old_responsibilities():
    frames = np.array([0, 1, 2, 3, 4, 19, 20, 21])
    fitted, at = parameter_states(frames)
    assert fitted[at].tolist() == [0, 0, 1, 1, 2, 9, 10, 10]
    assigned, at = assignment_states(frames)
    assert at[0] == -1
    assert assigned[at[1:]].tolist() == [0, 0, 1, 1, 9, 9, 10]
