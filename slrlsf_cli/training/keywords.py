"""The keywords of the functions that learn."""

from dataclasses import dataclass, fields
from typing import Any

from ..monitor import SILENT, Monitor
from ..settings import Settings


@dataclass(kw_only=True)
class Keywords(Settings):
    jobs: int | None = None
    """Threads. By default one for each core."""
    monitor: Monitor = SILENT

    def settings(self) -> Settings:
        own: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(Settings)}
        return Settings(**own)
