from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "rpstudio.operations"
