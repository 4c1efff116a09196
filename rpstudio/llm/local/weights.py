"""A model's files: in a folder that the owner named, or in Hugging Face's cache."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Subfolders hold the same weights again, in other formats.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.safetensors", "*.jinja"],
    "ignore_patterns": ["*/*"],
}


def on_disk(model: str) -> Path | None:
    from huggingface_hub import snapshot_download

    if (folder := Path(model).expanduser()).is_dir():
        return folder
    try:
        return Path(snapshot_download(model, local_files_only=True, **_FILES))
    except (FileNotFoundError, ValueError):
        return None


def download(model: str, report: Callable[[int, int], None]) -> Path:
    """`report` hears the bytes received so far, and how many there are in all."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    folder: str | None = None

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            quiet = {"file": io.StringIO(), "disable": False, "mininterval": 0.5}
            super().__init__(*arguments, **options | quiet)

        def display(self, *arguments: Any, **options: Any) -> None:
            # A bar is drawn once more when it is collected, long after the download.
            if self.unit == "B" and folder is None:
                report(int(self.n), int(self.total or 0))

    folder = str(snapshot_download(model, tqdm_class=Reporter, **_FILES))
    return Path(folder)
