import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.samples import SAMPLE_FOLDER, SAMPLES, write_samples
from socialrec_core.data.sparse import column_sizes, entry_rows
from socialrec_core.data.synthetic import long_tailed


def test_the_sample_files_are_the_generators_output(tmp_path):
    def contents(root):
        return {path.relative_to(root): path.read_text(encoding="utf-8") for path in root.glob("*/*")}

    write_samples(tmp_path)
    assert contents(tmp_path) == contents(SAMPLE_FOLDER)


@pytest.mark.parametrize("name", SAMPLES)
def test_links_and_liking_follow_the_planted_communities(name):
    data = sr.load(name)
    users, items = data.planted["users"], data.planted["items"]
    own = users[entry_rows(data.matrix)] == items[data.matrix.indices]
    assert np.mean(users[entry_rows(data.links)] == users[data.links.indices]) > 0.75
    assert data.matrix.data[own].mean() > data.matrix.data[~own].mean() + 0.4
    assert data.synthetic and sr.load(SAMPLE_FOLDER / name).synthetic


def test_generated_data_has_the_size_asked_for_and_a_long_tail():
    data = long_tailed(200_000, seed=1)
    audience = column_sizes(data.matrix)
    assert data.matrix.nnz == 200_000
    assert audience.max() > 20 * np.median(audience)
    assert data.fingerprint == long_tailed(200_000, seed=1).fingerprint
