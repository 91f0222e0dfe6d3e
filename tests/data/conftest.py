import pytest

import socialrec_core as sr


@pytest.fixture
def load_files(tmp_path):
    """Loads a folder of files given as name=content, with the name's last underscore for its dot."""

    def load_files(**files):
        for name, content in files.items():
            path = tmp_path / ".".join(name.rsplit("_", 1))
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return sr.load(tmp_path)

    return load_files
