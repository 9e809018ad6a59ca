import io
import runpy
import socket
import sys
import tomllib
from types import SimpleNamespace

import psutil
import pytest
import streamlit

from mixviz import cli
from mixviz.ui.shell.share import base_address


@pytest.fixture
def started(monkeypatch):
    """The arguments that would have gone to Streamlit."""
    arguments = []
    monkeypatch.setattr(sys, "argv", ["mixviz"])
    monkeypatch.setattr(runpy, "run_module", lambda *_, **__: arguments.extend(sys.argv[1:]))
    return arguments


def pretend_adapters(monkeypatch, **adapters):
    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in adapters.items()
    }
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in adapters}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)


def test_without_share_flags_pass_on_and_the_defaults_are_private(started):
    cli.main(["--server.headless", "true", "--server.port", "9000"])
    script = cli.app_script()
    assert started == ["run", str(script), "--server.headless", "true", "--server.port=9000"]
    config = tomllib.loads((script.parent / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["server"]["allowedHosts"] == ["localhost", "127.0.0.1"]
    assert config["browser"]["gatherUsageStats"] is False


def test_streamlit_reads_the_flags(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["mixviz"])
    with pytest.raises(SystemExit):
        cli.main(["--server.headless=perhaps"])
    assert "Invalid value for '--server.headless'" in capsys.readouterr().err


def test_share_announces_the_real_adapter_and_admits_its_host(started, monkeypatch, capsys):
    pretend_adapters(
        monkeypatch, lo="127.0.0.1", docker0="192.0.2.1", unplugged="192.0.2.2", wlan0="192.0.2.3"
    )
    cli.main(["--share", "--server.baseUrlPath=ml"])
    printed = capsys.readouterr().out
    assert "can open http://192.0.2.3:8501/ml" in printed
    assert "█" in printed
    assert "192.0.2.2" not in printed
    assert {
        "--server.address=0.0.0.0",
        "--server.port=8501",
        "--browser.serverAddress=192.0.2.3",
        "--server.allowedHosts=192.0.2.3",
    } <= set(started)


@pytest.mark.parametrize("encoding", ["cp1252", "cp949", "ascii"])
def test_share_prints_its_code_to_a_stream_of_any_encoding(started, monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    cli.main(["--share", "192.0.2.3", "--server.baseUrlPath=군집"])
    printed = stream.buffer.getvalue().decode()
    assert "can open http://192.0.2.3:8501/군집" in printed
    assert "█" in printed
    assert started


def test_share_without_a_network_says_so(started, monkeypatch, capsys):
    pretend_adapters(monkeypatch, lo="127.0.0.1")
    with pytest.raises(SystemExit):
        cli.main(["--share"])
    assert "no network" in capsys.readouterr().err
    assert not started


@pytest.mark.parametrize(
    ("shared", "visited", "base"),
    [
        ("localhost", "http://127.0.0.1:8501/ml/minima", "http://127.0.0.1:8501/ml"),
        ("192.0.2.3", "http://localhost:8501/ml/minima", "http://192.0.2.3:8501/ml"),
        ("192.0.2.3", "https://course.example/ml", "https://course.example/ml"),
    ],
)
def test_links_use_the_shared_address(monkeypatch, shared, visited, base):
    options = {"browser.serverAddress": shared}
    monkeypatch.setattr(streamlit, "get_option", options.get)
    assert base_address(visited, "minima").rstrip("/") == base
