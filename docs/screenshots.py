"""Take the pictures in docs/images from the real window, on its made-up examples."""

from __future__ import annotations

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise_gui.shell.app import start_qt
from foldwise_gui.shell.window import Window

IMAGES = Path(__file__).with_name("images")


def take_pictures(folder: Path) -> None:
    app, window = start_qt(), Window()
    window.showNormal()
    window.resize(1366, 768)

    def settle() -> None:
        calm = 0
        while calm < 20:
            app.processEvents()
            time.sleep(0.02)
            space = window.workspace
            idle = (
                space
                and space.results_model.settled
                and not any(queue.busy for queue in space.session.queues)
            )
            calm = calm + 1 if idle else 0

    settle()
    assert window.workspace is not None
    space = window.workspace

    def picture(name: str, page: str) -> None:
        space.stack.show_page(page)
        settle()
        window.grab().save(str(folder / f"{name}.png"), quality=0)  # the strongest compression

    def load(example: str) -> None:
        space.session.begin(None)
        space.actions.imports.open_example(example)
        settle()

    def run() -> None:
        window.commands["run"].trigger()
        settle()

    load("customers")
    picture("setup", "data")
    run()
    picture("results", "quality")
    space.session.set_scoring(
        rule="profit", action_cost=20.0, success_value=300.0, success_rate=0.3, budget=500
    )
    picture("decide", "action")
    load("irises")
    run()
    picture("groups", "clusters")
    load("vendor")
    run()
    picture("failure", "failure")
    window.close_without_asking()
    while window.isVisible():
        app.processEvents()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home
        take_pictures(IMAGES)
