"""The app's kernels: one for each open page, and spares that have built the page before anybody asks for it."""

import asyncio
import time
from contextlib import suppress
from typing import Any, NamedTuple

from jupyter_core.utils import ensure_async

from armorlab.core.errors import ArmorError

LOADING_SECONDS = 4
"""For this long after a visit no spare is started, which would slow that page, unless another visitor is waiting."""


class Page(NamedTuple):
    """A page that is built: its kernel, and its widget there."""

    kernel_id: str
    model_id: str


class Kernels:
    """Hands each visitor a kernel of their own, until the page is closed or has been away for `grace` seconds."""

    def __init__(self, manager: Any, widget: str, folder: str, spares: int, grace: float) -> None:
        self._manager, self._folder, self._wanted, self._grace = manager, folder, spares, grace
        self._code = f"import armorlab as al, ipywidgets\nipywidgets.Widget.close_all()\npage = {widget}"
        self.stopped = False
        self._spares: list[asyncio.Task[Page]] = []
        self._launches: set[asyncio.Task[str]] = set()
        self._last_seen: dict[str, float] = {}
        self._crashed: set[str] = set()
        self._visitors_waiting, self._loading_until = 0, 0.0

    async def _launch(self) -> str:
        quiet = ["--log-level=ERROR"]
        return await ensure_async(
            self._manager.start_kernel(kernel_name="python3", path=self._folder, extra_arguments=quiet)
        )

    async def _start(self) -> Page:
        while not self._visitors_waiting and time.monotonic() < self._loading_until:
            await asyncio.sleep(0.05)
        if self.stopped:
            raise ArmorError("armorlab is stopping.")
        launch = asyncio.create_task(self._launch())
        self._launches.add(launch)
        launch.add_done_callback(self._launches.discard)
        kernel_id = await asyncio.shield(launch)
        kernel = self._manager.get_kernel(kernel_id)
        kernel.add_restart_callback(lambda: self._crashed.add(kernel_id))  # Jupyter starts it again, but empty
        return await self._build(kernel_id)

    async def _build(self, kernel_id: str) -> Page:
        running = asyncio.create_task(self._run(kernel_id))
        try:
            while not running.done():
                if not self._alive(kernel_id):  # it would never answer
                    raise RuntimeError("Python stopped.")
                await asyncio.wait([running], timeout=0.5)
            return Page(kernel_id, running.result())
        except RuntimeError as error:
            await self._end(kernel_id)
            raise ArmorError(f"The page could not be built: {error}") from None
        finally:
            running.cancel()

    async def _run(self, kernel_id: str) -> str:
        """Make the widget, and give its id."""
        client = self._manager.get_kernel(kernel_id).client()
        client.start_channels()
        try:
            await client.wait_for_ready()
            reply = await client.execute(self._code, user_expressions={"id": "page.model_id"}, reply=True)
        finally:
            client.stop_channels()
        if (answer := reply["content"])["status"] != "ok":
            raise RuntimeError(answer.get("evalue"))
        return answer["user_expressions"]["id"]["data"]["text/plain"].strip("'")

    def _alive(self, kernel_id: str) -> bool:
        if kernel_id not in self._manager or kernel_id in self._crashed:
            return False
        return not self._manager.get_kernel(kernel_id).shutting_down

    async def _end(self, kernel_id: str) -> None:
        while kernel_id in self._manager and not self._manager.get_kernel(kernel_id).ready.done():
            await asyncio.sleep(0.05)  # Jupyter cannot end a kernel in the middle of a restart
        if kernel_id in self._manager and not self._manager.get_kernel(kernel_id).shutting_down:
            await ensure_async(self._manager.shutdown_kernel(kernel_id))

    def _refill(self) -> None:
        while len(self._spares) < self._wanted and not self.stopped:
            self._spares.append(asyncio.create_task(self._start()))

    async def warm(self) -> None:
        """Build the spares. One that fails is tried again at a visit, where the reason can be shown."""
        self._refill()
        await asyncio.gather(*self._spares, return_exceptions=True)

    async def _spare(self) -> Page | None:
        """Whichever spare is ready first."""
        while self._spares:
            ready = next((spare for spare in self._spares if spare.done()), None)
            if ready is None:
                await asyncio.sleep(0.05)
                continue
            self._spares.remove(ready)
            with suppress(ArmorError):
                page = ready.result()
                if self._alive(page.kernel_id):
                    return page
                await self._end(page.kernel_id)
        return None

    async def take(self) -> Page:
        """A page that nobody else has."""
        self._visitors_waiting += 1
        try:
            page = await self._spare() or await self._start()
        finally:
            self._visitors_waiting -= 1
        self._last_seen[page.kernel_id] = time.monotonic()
        self._loading_until = time.monotonic() + LOADING_SECONDS
        self._refill()
        return page

    async def give_back(self, kernel_id: str) -> None:
        """Take back a closed page's kernel. It builds a page sooner than a new one, so it may be one more spare."""
        if self._last_seen.pop(kernel_id, None) is None:
            return
        if self._alive(kernel_id) and len(self._spares) <= self._wanted:
            self._spares.append(asyncio.create_task(self._build(kernel_id)))
        else:
            await self._end(kernel_id)

    async def sweep(self) -> None:
        """End the kernels of pages that went without a word, as when a browser crashes. An idle page is connected."""
        lost = []
        for kernel_id, seen in list(self._last_seen.items()):
            if kernel_id in self._manager and self._manager.kernel_model(kernel_id)["connections"]:
                self._last_seen[kernel_id] = time.monotonic()
            elif time.monotonic() - seen > self._grace:
                del self._last_seen[kernel_id]
                lost.append(kernel_id)
        await asyncio.gather(*map(self._end, lost))

    async def stop(self) -> None:
        """Build no more. The server ends the kernels, but would never exit if it met one that is half launched."""
        self.stopped = True
        for spare in self._spares:
            spare.cancel()
        await asyncio.gather(*self._launches, return_exceptions=True)
