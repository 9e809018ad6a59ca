from mixviz.data.uploads import read_upload
from mixviz.scenes.data_spec import DataSpec, kept_choices

CELLS = "рост,вес,c,вид\n1.5,2.5,3.5,a\n2.5,1.5,9.5,b\n7.5,8.5,4.5,a\n"


def reread(old, new, **choices):
    data = DataSpec.of_own(old).model_copy(update=choices)
    return DataSpec.of_own(new).model_copy(update=kept_choices(data, old, new))


def test_choices_follow_their_columns_into_another_encoding():
    old, new = (read_upload("a", CELLS.encode("cp1251"), encoding=e) for e in ("cp1252", "cp1251"))
    first, *_, label = old.frame
    choices = {"standardise": False, "transform": "polar", "axes": (1, 0)}
    data = reread(old, new, columns=("c", first), label=label, **choices)
    assert data == DataSpec.of_own(new).model_copy(
        update={"columns": ("c", "рост"), "label": "вид", **choices}
    )


def test_what_no_longer_applies_is_dropped_and_suggestions_are_made_anew():
    content = b"a;b;c\n1,5;2;3\n2,5;1;9\n7,5;8;4\n"
    comma, point = (read_upload("a", content, decimal=mark) for mark in ",.")
    data = reread(comma, point, columns=("a", "c"), transform="polar", axes=(1, 0))
    assert (data.columns, data.transform, data.axes) == (("c",), "none", None)
    assert (point.columns, reread(point, comma).columns) == (("b", "c"), ("a", "b", "c"))
