from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "rpstudio.accounts"
    verbose_name = _("People")

    def ready(self) -> None:
        from rpstudio.accounts import leaving  # noqa: F401  (It connects its receivers.)
