"""Capabilities attach to a turn here. `RPSTUDIO_PLUGINS` lists them, the site's own included."""

from functools import cache
from typing import TYPE_CHECKING, ClassVar

from django.conf import settings
from django.utils.module_loading import import_string

from characters.core.scenes import Scene

if TYPE_CHECKING:
    from sessions.turns.play import Play


class Plugin:
    """Each hook may change the play, or raise `EndTurn`. One instance serves one turn."""

    #: The name by which a scene switches it off.
    name: ClassVar[str]

    def before_prepare(self, play: "Play") -> None:
        """Nothing has been read yet: the cheapest place to end a turn."""

    def before_generate(self, play: "Play") -> None:
        """Add to `play.prompt` and `play.tools`."""

    def before_deliver(self, play: "Play") -> None:
        """Read or replace `play.reply`."""

    def before_settle(self, play: "Play") -> None:
        """`play.entries` are about to be stored."""

    def on_settle(self, play: "Play") -> None:
        """In the transaction that stored `play.entries`. The only hook that may write."""


def plugins_for(scene: Scene) -> list[Plugin]:
    installed = _installed(tuple(settings.RPSTUDIO_PLUGINS))
    return [plugin() for plugin in installed if scene.is_on(plugin.name)]


@cache
def _installed(paths: tuple[str, ...]) -> list[type[Plugin]]:
    return [import_string(path) for path in paths]
