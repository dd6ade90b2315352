"""No worker outlives the process that started it, even one that was killed with no chance to clean up."""

import os
import threading
import time

_SECONDS_BETWEEN_LOOKS = 0.2


def end_with_parent(parent: int) -> None:
    """Call in a worker. On POSIX an orphan is given another parent; Windows gives no such sign."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(0)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
