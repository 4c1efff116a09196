import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rpstudio.settings")

app = Celery("rpstudio")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
