"""One settings file for both deployments. `DATABASE_URL` and `REDIS_URL` select the hosted one."""

import os
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
import django_stubs_ext
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from rpstudio import environment
from rpstudio.studio import themes

django_stubs_ext.monkeypatch()

DATA_DIR = environment.data_dir()
SECRET_KEY, *SECRET_KEY_FALLBACKS = environment.secret_keys(DATA_DIR)
DEBUG = os.environ.get("RPSTUDIO_DEBUG") == "1"

# Address

PUBLIC_URL = os.environ.get("RPSTUDIO_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("RPSTUDIO_HOSTS", "").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    # TLS ends at a proxy, whose word is taken for the scheme and the visitor's address.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = int(os.environ.get("RPSTUDIO_PROXIES") or 1)
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Applications

INSTALLED_APPS = [
    # These come first, so that our apps can replace their admin pages.
    "allauth",
    "allauth.account",
    "django_celery_beat",
    "rpstudio.transfer",
    "rpstudio.operations",
    "sessions",
    "sessions.status",
    "sessions.memory",
    "sessions.context",
    "sessions.tools",
    "sessions.attachments",
    "sessions.traces",
    "sessions.recall",
    "sessions.rooms",
    "sessions.speaking",
    "sessions.moderation",
    "sessions.push",
    "characters",
    "characters.knowledge",
    "chatsettings",
    "rpstudio.llm",
    "rpstudio.studio",
    "rpstudio.accounts",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_ace",
    "django_htmx",
    "ninja",
    "django_cleanup",
]

#: What attaches to every character's turn. The variable of this name adds an operator's own.
RPSTUDIO_PLUGINS = [
    "sessions.status.plugin.StatusPlugin",
    "sessions.memory.plugin.MemoryPlugin",
    "sessions.recall.plugin.RecallPlugin",
    "sessions.recall.plugin.KnowledgePlugin",
    "sessions.tools.plugin.ToolsPlugin",
    *os.environ.get("RPSTUDIO_PLUGINS", "").split(),
]

MIDDLEWARE = [
    "rpstudio.operations.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "rpstudio.operations.middleware.CompressPages",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "rpstudio.accounts.middleware.remember_locale",
    "rpstudio.accounts.middleware.limit_changes",
]

ROOT_URLCONF = "rpstudio.urls"
ASGI_APPLICATION = "rpstudio.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [environment.ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

# Database, broker, channel layer and cache

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(engine="rpstudio.operations.postgresql")}
    _options = DATABASES["default"].setdefault("OPTIONS", {})
    # Recall's quick look-up has a high estimated cost, and would be compiled anew on every turn.
    _options.setdefault("options", "-c jit=off")
    # Planning a small query takes the server longer than running it.
    _options.setdefault("server_side_binding", True)
    _options.setdefault("prepare_threshold", 2)
    _options["pool"] = {
        "min_size": 2,
        "max_size": int(os.environ.get("RPSTUDIO_DATABASE_CONNECTIONS") or 20),
        "timeout": 15,
        # The pause between tries doubles until this is over, and then starts small again.
        "reconnect_timeout": 8,
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "rpstudio.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
                # A reader that turns writer cannot wait for the lock, so take it from the start.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
            },
        }
    }

REDIS_URL = os.environ.get("REDIS_URL", "")
CHANNEL_LAYERS: dict[str, Any]
CACHES: dict[str, Any]
if REDIS_URL:
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "rpstudio.operations.layer.PipelinedLayer",
            "CONFIG": {"hosts": [REDIS_URL]},
        }
    }
    CACHES = {
        "default": {
            "BACKEND": "rpstudio.operations.redis.ResilientCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {
                "pool_class": "rpstudio.operations.redis.SharedPool",
                "socket_timeout": 1,
                "socket_connect_timeout": 1,
                "max_connections": 1000,
            },
        }
    }
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None
else:
    CHANNEL_LAYERS = {"default": {"BACKEND": "rpstudio.realtime.OneProcessLayer"}}
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            # The default of 300 would let a burst of sign-ins push their own throttles out.
            "OPTIONS": {"MAX_ENTRIES": 20_000},
        }
    }
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.02}

CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BEAT_SCHEDULER = "django_celery_beat.schedulers:DatabaseScheduler"

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator", "NumericPasswordValidator")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "rpstudio.accounts.adapter.AccountAdapter"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[RP Studio] "
SESSION_COOKIE_AGE = 90 * 24 * 3600

# Mail. Without it nobody is asked for an address, and staff reset passwords.

_smtp = urlsplit(os.environ.get("RPSTUDIO_SMTP_URL", ""))
SENDS_MAIL = bool(_smtp.hostname)
if _smtp.geturl() and not SENDS_MAIL:
    raise ImproperlyConfigured("RPSTUDIO_SMTP_URL must look like smtp://user:password@host:587.")
if SENDS_MAIL:
    EMAIL_USE_SSL = _smtp.scheme == "smtps"
    EMAIL_USE_TLS = _smtp.scheme not in ("smtps", "smtp+plain")
    EMAIL_HOST, EMAIL_PORT = _smtp.hostname, _smtp.port or (465 if EMAIL_USE_SSL else 587)
    EMAIL_HOST_USER = unquote(_smtp.username or "")
    EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
    EMAIL_TIMEOUT = 10
    _own_address = EMAIL_HOST_USER if "@" in EMAIL_HOST_USER else None
    _no_reply = f"noreply@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
    DEFAULT_FROM_EMAIL = os.environ.get("RPSTUDIO_MAIL_FROM") or _own_address or _no_reply
    ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
    ACCOUNT_LOGIN_METHODS = {"username", "email"}
    ACCOUNT_EMAIL_VERIFICATION = "mandatory"
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
    ACCOUNT_LOGIN_METHODS = {"username"}
    ACCOUNT_EMAIL_VERIFICATION = "none"

# Pages and files

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [environment.PACKAGE_DIR / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = f"/static/{environment.assets_version()}/"
STATICFILES_DIRS = [environment.ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False
SERVESTATIC_MAX_AGE = 0 if DEBUG else 365 * 24 * 3600
MEDIA_ROOT = DATA_DIR / "uploads"
# An editor posts a whole lorebook as one field.
DATA_UPLOAD_MAX_MEMORY_SIZE = 128 * 1024 * 1024

CONTENT_SECURITY_POLICY = {
    # The admin theme and the API page run inline script. Neither shows chat text as HTML.
    "EXCLUDE_URL_PREFIXES": ["/admin/", "/studio/", "/api/docs"],
    "DIRECTIVES": {
        "default-src": [SELF],
        # Remote pictures are in the page only after a click; see `sessions.display`.
        "img-src": [SELF, "data:", "https:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    },
}

UNFOLD = themes.ADMIN
STUDIO = themes.STUDIO

# Operations

METRICS_TOKEN = os.environ.get("RPSTUDIO_METRICS_TOKEN", "")
TRACE_DAYS = int(os.environ.get("RPSTUDIO_TRACE_DAYS") or 14)

_hosted = bool(os.environ.get("DATABASE_URL"))
_log_format = os.environ.get("RPSTUDIO_LOG_FORMAT") or ("json" if _hosted else "plain")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "rpstudio.operations.logs.JsonFormatter"},
        "plain": {"()": "rpstudio.operations.logs.PlainFormatter"},
        # Keeps every exception's message, which may quote a chat.
        "debug": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    },
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": "debug" if DEBUG else _log_format,
        }
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # Without the handlers that Django gives it, one of which mails whole requests.
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "rpstudio.requests": {"level": "INFO" if _log_format == "json" else "WARNING"},
    },
}
