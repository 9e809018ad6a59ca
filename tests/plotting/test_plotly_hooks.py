from plotly.offline import get_plotlyjs

from mixviz.plotting.plotly_hooks import plotly_script


def test_only_the_wrapper_is_taken_off_and_the_script_still_defines_plotly():
    script = plotly_script()
    assert 0 < len(get_plotlyjs()) - len(script) < 500
    assert "function(root, factory)" not in script
    assert "window.Plotly = Plotly" in script[-500:]
