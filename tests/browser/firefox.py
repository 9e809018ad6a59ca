"""An installed Firefox, driven through WebDriver BiDi. Playwright needs a build of its own."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

_PATIENCE = 90  # seconds


@contextmanager
def launch(executable, profile):
    """Run Firefox without a window, with `profile` as its folder."""
    # Firefox calls its maker's services, so all but loopback goes to a proxy that never listens.
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": proxy.getsockname()[1],
            "network.proxy.allow_bypass": False,
            "network.proxy.failover_direct": False,
            "network.dns.disabled": True,
        }
        lines = (f'user_pref("{key}", {json.dumps(value)});' for key, value in preferences.items())
        (profile / "user.js").write_text("\n".join(lines))
        command = [executable, "--headless", "--remote-debugging-port=0", "--profile", profile]
        process = subprocess.Popen(command)
        try:
            announced = profile / "WebDriverBiDiServer.json"
            _wait(lambda: announced.exists() and announced.read_text(), "Firefox to start")
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announced.read_text()))
            with connect(address, proxy=None, max_size=None, ping_interval=None) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
            process.wait()


class Firefox:
    """One tab. `errors` and `requests` gather what has happened since a page was opened."""

    def __init__(self, connection):
        self._connection, self.errors, self.requests = connection, [], []
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self._send("session.subscribe", events=events, contexts=[self._tab])

    def open(self, url):
        self._send(
            "browsingContext.navigate", context=self._tab, url="about:blank", wait="complete"
        )
        self.errors, self.requests = [], []
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        """The value of a JavaScript expression: a number, a string or a Boolean."""
        reply = self._send(
            "script.evaluate",
            expression=expression,
            target={"context": self._tab},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return reply["result"]["value"]

    def wait_until(self, expression):
        """Wait for a JavaScript expression to be true, but not beyond a script error."""
        _wait(lambda: self.evaluate(f"Boolean({expression})") or self.errors, expression)
        assert not self.errors, self.errors

    def press(self, key):
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self._send("input.performActions", context=self._tab, actions=[keyboard])

    def _send(self, method, **params):
        self._connection.send(json.dumps({"id": 0, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv(_PATIENCE)))["type"] == "event":
            event = message["params"]
            if "request" in event:
                self.requests.append(event["request"]["url"])
            elif event["level"] == "error":
                self.errors.append(event["text"])
        assert message["type"] == "success", message
        return message["result"]


def _wait(condition, what):
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.1)
