"""The real settings, over a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="rpstudio-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["RPSTUDIO_DATA_DIR"] = _folder
for _name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "RPSTUDIO_MODEL", "RPSTUDIO_URL"):
    os.environ.pop(_name, None)

from rpstudio.settings import *  # noqa: E402, F403
from rpstudio.settings import DATA_DIR, DATABASES, MIDDLEWARE  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because turns run on other threads and need the real locking.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MIDDLEWARE[MIDDLEWARE.index("servestatic.middleware.ServeStaticMiddleware")] = (
    "tests.static_files.IndexedOnce"
)
