from tests.services import postgresql, redis_server  # noqa: F401
