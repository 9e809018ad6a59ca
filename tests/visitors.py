"""A visitor with no browser, who speaks Streamlit's own protocol over a websocket."""

import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Visitor:
    """`seen` names the kinds of element that the last rerun sent; `errors` gathers faults."""

    def __init__(self, connection):
        self.connection, self.inputs, self.seen, self.errors = connection, {}, set(), []

    @classmethod
    async def arrive(cls, url, query="", wait=True):
        address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
        visitor = cls(await connect(address, subprotocols=["streamlit"], max_size=None, proxy=None))
        await visitor.send(BackMsg(rerun_script={"query_string": query}))
        if wait:
            await visitor.finished()
        return visitor

    async def set(self, key, value, wait=True):
        """Enter a number, and wait until the page has been sent again."""
        widget = next(name for name in self.inputs if name.endswith(f"-{key}"))
        states = {"widgets": [{"id": widget, "double_value": value}]}
        await self.send(BackMsg(rerun_script={"widget_states": states}))
        if wait:
            await self.finished()

    async def send(self, message):
        self.seen = set()
        await self.connection.send(message.SerializeToString())

    async def finished(self):
        while (message := await self.receive()).WhichOneof("type") != "script_finished" or (
            message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        ):
            pass
        if "bidi_component" not in self.seen:
            self.errors.append("No picture was sent.")

    async def sees(self, kind):
        while kind not in self.seen:
            await self.receive()

    async def leave(self):
        await self.connection.close()

    async def receive(self):
        message = ForwardMsg.FromString(await asyncio.wait_for(self.connection.recv(), 300))
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        self.seen.add(kind)
        if kind == "number_input":
            self.inputs[element.number_input.id] = element.number_input
        elif kind == "exception" or (
            kind == "alert" and element.alert.format == element.alert.ERROR
        ):
            self.errors.append(str(element))
        return message
