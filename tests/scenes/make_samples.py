"""`python -m tests.scenes.make_samples` rewrites the samples. Do so only if the format changes."""

from pathlib import Path

from mixviz.data.uploads import read_upload
from mixviz.scenes import edits, files, links
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import Branch
from mixviz.scenes.scene import Scene, example

SAMPLES = Path(__file__).parent / "samples"
TABLE = "id;größe;mass\n007;1,5;20\n008;1,7;22\n009;5,5;80\n010;5,9;84\n".encode()


def linked_scene():
    changes = {
        "model.start": "placed",
        "model.centres": [(-10.0, 5.0), (-7.5, 6.25), (4.0, 2.0)],
        "model.branches": [Branch(iteration=1, component=0, position=(10.0, 0.0))],
        "frame": 4,
    }
    return edits.edit(example("steps"), changes)


def uploaded_scene():
    upload = read_upload("sizes.csv", TABLE, decimal=",")
    data = DataSpec.of_own(upload).model_copy(update={"columns": ("größe", "mass")})
    return Scene(page="steps", data=data, model={"k": 2}, frame=2), upload


if __name__ == "__main__":
    (SAMPLES / "link.txt").write_text(links.link(linked_scene(), "http://localhost:8501") + "\n")
    (SAMPLES / f"upload.{files.SUFFIX}").write_bytes(files.save(*uploaded_scene()))
