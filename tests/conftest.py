import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.llm.fixtures", "tests.fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def ming(db, django_user_model):
    return django_user_model.objects.create_user("ming", password="a lantern by the door")


@pytest.fixture
def stranger(db, django_user_model):
    return django_user_model.objects.create_user("stranger", password="a lantern by the door")


@pytest.fixture
def site_owner(db, django_user_model):
    return django_user_model.objects.create_superuser("owner", password="a lantern by the door")
