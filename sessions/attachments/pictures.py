"""Pictures as a model is sent them."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sessions.attachments.models import Attachment
from sessions.context.prompt import Part
from sessions.context.transcript import Line

#: Each costs about a thousand tokens on every turn, so older ones are only named.
IN_VIEW = 4


class Pictures:
    """The newest pictures among some lines."""

    def __init__(self, lines: Sequence[Line] = ()) -> None:
        shown = [each.id for line in lines for each in line.attachments if each.is_image]
        self._parts: dict[str, dict[str, Any]] = {}
        for picture in Attachment.objects.filter(pk__in=shown[-IN_VIEW:]) if shown else ():
            with suppress(FileNotFoundError):
                address = f"data:image/jpeg;base64,{b64encode(picture.read()).decode()}"
                self._parts[picture.pk.hex] = {"type": "image_url", "image_url": {"url": address}}

    def __len__(self) -> int:
        return len(self._parts)

    def added_to(self, part: Part, line: Line) -> Part:
        if not line.attachments:
            return part
        images = [self._parts[each.id] for each in line.attachments if each.id in self._parts]
        content = [{"type": "text", "text": part.text}, *images]
        return part._replace(extra={"content": content}) if images else part
