"""Other people's files, which are kept beside the checkout. Tests that read them may skip."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no outside sample files here")
