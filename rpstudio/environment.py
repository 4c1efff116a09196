"""What the operator's environment says, and where the site keeps its files."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path

PACKAGE_DIR = Path(__file__).resolve().parent
#: A checkout keeps `templates/` and `static/` beside the package; a wheel keeps them inside it.
ASSETS_DIR = PACKAGE_DIR.parent if (PACKAGE_DIR.parent / "manage.py").exists() else PACKAGE_DIR


def data_dir() -> Path:
    named = os.environ.get("RPSTUDIO_DATA_DIR")
    folder = Path(named).expanduser().resolve() if named else user_data_path("rpstudio")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_keys(folder: Path) -> list[str]:
    """The key that signs cookies and encrypts stored provider keys, then any that came before it.

    The file has one a line, and is made on first use. The environment's key goes before them all.
    """
    path = folder / "secret-key"
    if not path.exists():
        # Linking is atomic and never replaces, so processes that start together agree on one key.
        with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            path.hardlink_to(draft.name)
    named = os.environ.get("RPSTUDIO_SECRET_KEY")
    return [*([named] if named else []), *path.read_text().strip().splitlines()]


def adopt_secret_keys(folder: Path, keys: list[str]) -> None:
    """Put another site's keys first. This one's stay behind them, so nothing becomes unreadable."""
    path = folder / "secret-key"
    with NamedTemporaryFile("w", dir=folder, delete=False) as draft:
        print(*dict.fromkeys([*keys, *path.read_text().strip().splitlines()]), sep="\n", file=draft)
    Path(draft.name).replace(path)


def assets_version() -> str:
    """Changes whenever a static file does, so that browsers may cache them for good."""
    files = (ASSETS_DIR / "static").rglob("*")
    return format(max((file.stat().st_mtime_ns for file in files), default=0) // 10**6, "x")
