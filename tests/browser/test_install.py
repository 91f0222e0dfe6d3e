"""A wheel, installed away from the repository, carries the whole dashboard."""

import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

REPOSITORY = Path(__file__).parents[2]


def test_a_wheel_built_from_the_source_archive_starts_from_any_folder(visit, start_server, tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, REPOSITORY]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert not [name for name in wheel.namelist() if name.endswith((".pyc", ".nbi", ".nbc"))]
    package = tmp_path / "site" / "socialrec_core"
    for file in REPOSITORY.glob("socialrec_core/**/*.js"):
        assert (package / file.relative_to(REPOSITORY / "socialrec_core")).exists()
    # Marks the copy, to prove that it is the one being served.
    with (package / "dashboard" / "pages" / "data.py").open("a") as script:
        script.write("\nst.text('from the wheel')\n")
    page = visit("data", start_server(env={"PYTHONPATH": str(package.parent)}))
    expect(page.get_by_text("from the wheel")).to_be_attached()
    expect(page.get_by_text("Synthetic", exact=True).first).to_be_visible()
    expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
    expect(page.get_by_test_id("stApp")).to_have_css("color", "rgb(22, 32, 44)")
