"""How the library tells its caller what it is doing, without knowing of terminals."""


class Monitor:
    """Hears notes and progress, and drops them. Subclass it to show them."""

    def note(self, message: str) -> None:
        """Something that the user should know, such as an attribute that was left out."""

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """`done` of `total` steps of a stage are finished; the total may be unknown."""


SILENT = Monitor()


class Once(Monitor):
    """Passes each note on only the first time."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._said: set[str] = set()

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._monitor.note(message)

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._monitor.progress(stage, done, total)
